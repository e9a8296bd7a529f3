import { type Data, TextDecoder } from "./encoding";
import { children, host } from "./native";

export const { platform, arch, pid, argv } = host.facts();
export const versions = {};

/** A copy: changes reach the processes that extensions start, but not glrs itself. */
export const env: Record<string, string | undefined> = {};
for (const variable of host.environ()) {
  const split = variable.indexOf("=", 1);
  env[variable.slice(0, split)] = variable.slice(split + 1);
}

const output = (level: string) => ({
  isTTY: false,
  write(data: Data, ...rest: unknown[]): boolean {
    const text = typeof data === "string" ? data : new TextDecoder().decode(data);
    host.print(level, text.replace(/\n$/, ""));
    const done = rest.at(-1);
    if (typeof done === "function") nextTick(() => done());
    return true;
  },
});

export const stdout = output("log");
export const stderr = output("error");
export const cwd = (): string => host.cwd();
export const uptime = (): number => host.now() / 1000;
export const emitWarning = (warning: unknown): void => host.print("warn", String(warning));

export function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  Promise.resolve().then(() => callback(...args));
}

export function hrtime([seconds, nanoseconds]: [number, number] = [0, 0]): [number, number] {
  const elapsed = Math.round(host.now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = (): bigint => BigInt(Math.round(host.now() * 1e6));

export function kill(target: number, signal: string | number = "SIGTERM"): true {
  children.kill(target, String(signal));
  return true;
}

export function exit(code = 0): never {
  throw new Error(`process.exit(${code}) cannot end glrs; return or throw instead`);
}

/** Signals and the exit belong to glrs, so a listener for them is accepted and never called. */
export function on<This>(this: This): This {
  return this;
}

export { on as off, on as once, on as removeListener };
