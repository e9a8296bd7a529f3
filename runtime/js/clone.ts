import { DOMException } from "./abort";

export function structuredClone<T>(value: T): T {
  return clone(value, new Map()) as T;
}

function clone(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof value === "function" || typeof value === "symbol") refuse(typeof value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (Array.isArray(value)) return copyFields(value, new Array(value.length), copies);
  if (Object.getPrototypeOf(value) === Object.prototype) return copyFields(value, {}, copies);
  return cloneInstance(value, copies);
}

function refuse(kind: string): never {
  throw new DOMException(`a ${kind} could not be cloned`, "DataCloneError");
}

function cloneInstance(value: object, copies: Map<unknown, unknown>): unknown {
  if (value instanceof Promise) refuse("promise");
  const inner = (item: unknown): unknown => clone(item, copies);
  const keep = <Copy>(copy: Copy): Copy => {
    copies.set(value, copy);
    return copy;
  };
  if (value instanceof Date) return keep(new Date(+value));
  if (value instanceof RegExp) return keep(new RegExp(value.source, value.flags));
  if (value instanceof ArrayBuffer) return keep(value.slice(0));
  if (ArrayBuffer.isView(value)) {
    const View = Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag));
    const length = "length" in value ? value.length : value.byteLength;
    return keep(new View(inner(value.buffer), value.byteOffset, length));
  }
  if (value instanceof Map) {
    const copy = keep(new Map());
    for (const [key, item] of value) copy.set(inner(key), inner(item));
    return copy;
  }
  if (value instanceof Set) {
    const copy = keep(new Set());
    for (const item of value) copy.add(inner(item));
    return copy;
  }
  if (value instanceof Error) {
    const kinds = [TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError];
    const copy = keep(new (kinds.find((kind) => value instanceof kind) ?? Error)(value.message));
    if ("cause" in value) copy.cause = inner(value.cause);
    return copy;
  }
  return copyFields(value, {}, copies);
}

function copyFields(from: object, to: object, copies: Map<unknown, unknown>): object {
  copies.set(from, to);
  for (const key of Object.keys(from)) {
    // Without a property of that name, assigning to it would set the prototype.
    if (key === "__proto__") Object.defineProperty(to, key, { writable: true, enumerable: true });
    Reflect.set(to, key, clone(Reflect.get(from, key), copies));
  }
  return to;
}
