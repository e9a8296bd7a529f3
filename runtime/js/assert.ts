// node:assert/strict, which also serves as node:assert.

import { inspect, isDeepStrictEqual } from "./util";

type Message = string | Error;
type Expected = RegExp | Record<string, unknown> | ((error: unknown) => boolean);

export class AssertionError extends Error {
  override name = "AssertionError";
  code = "ERR_ASSERTION";
}

export function fail(message: Message = "failed"): never {
  throw message instanceof Error ? message : new AssertionError(message);
}

export function ok(value: unknown, message?: Message): void {
  if (!value) fail(message ?? `expected a truthy value, got ${inspect(value)}`);
}

const show = (value: unknown): string => inspect(value, { depth: null });

const comparison =
  <A, B>(relation: string, holds: (actual: A, expected: B) => boolean) =>
  (actual: A, expected: B, message?: Message): void => {
    if (holds(actual, expected)) return;
    fail(message ?? `expected ${show(actual)} ${relation} ${show(expected)}`);
  };

const matches = (text: string, pattern: RegExp): boolean => pattern.test(text);

export const equal = comparison("to be", Object.is);
export const notEqual = comparison("not to be", (a, b) => !Object.is(a, b));
export const deepEqual = comparison("to equal", isDeepStrictEqual);
export const notDeepEqual = comparison("not to equal", (a, b) => !isDeepStrictEqual(a, b));
export const match = comparison("to match", matches);
export const doesNotMatch = comparison("not to match", (a: string, b: RegExp) => !matches(a, b));

function fits(error: unknown, expected?: Expected | string): boolean {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    const isClass = expected === (Error as unknown) || expected.prototype instanceof Error;
    return isClass ? error instanceof expected : expected(error);
  }
  if (typeof expected !== "object") return true;
  if (expected instanceof Error) return String(error) === String(expected);
  return Object.entries(expected).every(([key, wanted]) => {
    const found = Object(error)[key];
    return wanted instanceof RegExp ? wanted.test(found) : isDeepStrictEqual(found, wanted);
  });
}

const checkThrown = comparison("to fit", fits);

export function throws(run: () => unknown, expected?: Expected, message?: Message): void {
  try {
    run();
  } catch (error) {
    checkThrown(error, expected, message);
    return;
  }
  fail(message ?? "expected a throw");
}

export async function rejects(run: unknown, expected?: Expected, message?: Message): Promise<void> {
  try {
    await (typeof run === "function" ? run() : run);
  } catch (error) {
    checkThrown(error, expected, message);
    return;
  }
  fail(message ?? "expected a rejection");
}

export {
  deepEqual as deepStrictEqual,
  equal as strictEqual,
  notDeepEqual as notDeepStrictEqual,
  notEqual as notStrictEqual,
  ok as strict,
};
export default ok;
