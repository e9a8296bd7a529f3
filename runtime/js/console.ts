import { format, inspect } from "./inspect";
import { host } from "./native";

const printer =
  (level: string) =>
  (...values: unknown[]): void =>
    host.print(level, format(...values));

export const log = printer("log");
export const info = printer("info");
export const debug = printer("debug");
export const warn = printer("warn");
export const error = printer("error");
export { log as group, log as table };

export const dir = (value: unknown, options?: { depth?: number }): void =>
  log(inspect(value, options));

/** Groups are not indented, so there is nothing to undo. */
export function groupEnd(): void {}

export function trace(...values: unknown[]): void {
  error([`Trace: ${format(...values)}`, ...host.frames(new Error())].join("\n    at "));
}

export function assert(holds: unknown, ...values: unknown[]): void {
  if (!holds) error("Assertion failed:", format(...values));
}

const counts = new Map<string, number>();
const starts = new Map<string, number>();

export function count(label = "default"): void {
  counts.set(label, (counts.get(label) ?? 0) + 1);
  log(`${label}: ${counts.get(label)}`);
}

export function time(label = "default"): void {
  starts.set(label, host.now());
}

export function timeLog(label = "default"): void {
  log(`${label}: ${(host.now() - (starts.get(label) ?? Number.NaN)).toFixed(3)}ms`);
}

export function timeEnd(label = "default"): void {
  timeLog(label);
  starts.delete(label);
}
