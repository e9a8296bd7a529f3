import { host } from "./native";

const facts = host.facts();
const TYPES: Record<string, string> = { linux: "Linux", darwin: "Darwin", win32: "Windows_NT" };

export const EOL = facts.platform === "win32" ? "\r\n" : "\n";
export const homedir = (): string => host.homedir();
export const tmpdir = (): string => host.tmpdir();
export const hostname = (): string => host.hostname();
export const platform = (): string => facts.platform;
export const arch = (): string => facts.arch;
export const type = (): string => TYPES[facts.platform] ?? facts.platform;
export const availableParallelism = (): number => facts.cpus;
