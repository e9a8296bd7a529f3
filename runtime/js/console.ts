import { host } from "./native";

const printer =
  (level: string) =>
  (...values: unknown[]): void =>
    host.print(level, values.map((v) => (typeof v === "string" ? v : JSON.stringify(v))).join(" "));

export const log = printer("log");
export const info = printer("info");
export const debug = printer("debug");
export const warn = printer("warn");
export const error = printer("error");
