import { TextDecoder, TextEncoder } from "./encoding";
import { format, inspect } from "./inspect";

export { parseArgs } from "./parse-args";
export { format, inspect, TextDecoder, TextEncoder };

type Callable = (...args: unknown[]) => unknown;

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

export function promisify(original: Callable & { [CUSTOM]?: Callable }): Callable {
  return (
    original[CUSTOM] ??
    function (this: unknown, ...args) {
      return new Promise((resolve, reject) => {
        original.call(this, ...args, (error: unknown, value: unknown) =>
          error ? reject(error) : resolve(value),
        );
      });
    }
  );
}
promisify.custom = CUSTOM;

export function inherits(child: Callable, parent: Callable): void {
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

export const deprecate = (original: Callable): Callable => original;

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))/g;

export const stripVTControlCharacters = (text: string): string => text.replace(CONTROL, "");

export const types = {
  isDate: (value: unknown): boolean => value instanceof Date,
  isRegExp: (value: unknown): boolean => value instanceof RegExp,
  isPromise: (value: unknown): boolean => value instanceof Promise,
  isNativeError: (value: unknown): boolean => value instanceof Error,
  isUint8Array: (value: unknown): boolean => value instanceof Uint8Array,
};

export const isDeepStrictEqual = (a: unknown, b: unknown): boolean => equal(a, b, []);

function equal(a: unknown, b: unknown, open: [object, object][]): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (open.some(([left, right]) => left === a && right === b)) return true;
  const same = (left: unknown, right: unknown): boolean => equal(left, right, [...open, [a, b]]);

  if (a instanceof Date && +a !== +b) return false;
  if ((a instanceof RegExp || a instanceof Error || a instanceof URL) && `${a}` !== `${b}`)
    return false;
  if (Array.isArray(a) && a.length !== (b as unknown[]).length) return false;
  if (a instanceof ArrayBuffer) return same(new Uint8Array(a), new Uint8Array(b as ArrayBuffer));
  if (a instanceof Map || a instanceof Set) {
    const unmatched = [...(b as Set<unknown>)];
    for (const item of a) {
      const match = unmatched.findIndex((other) => same(item, other));
      if (match < 0) return false;
      unmatched.splice(match, 1);
    }
    return unmatched.length === 0;
  }
  const fields = Object.entries(a);
  return (
    fields.length === Object.keys(b).length &&
    fields.every(([key, item]) => Object.hasOwn(b, key) && same(item, Reflect.get(b, key)))
  );
}
