import { Buffer, present } from "./buffer";
import { concat, type Data, toBytes } from "./encoding";
import { crypto } from "./native";
import { getRandomValues, randomUUID, subtle } from "./webcrypto";

export { getRandomValues, getRandomValues as randomFillSync, randomUUID, subtle };
export const webcrypto = { getRandomValues, randomUUID, subtle };

class Hash {
  readonly #parts: Uint8Array[] = [];
  readonly #sum: () => Uint8Array;

  constructor(algorithm: string, key?: Uint8Array) {
    this.#sum = () => crypto.digest(algorithm, concat(this.#parts), key !== undefined, key);
    this.#sum(); // refuses an unknown algorithm
  }

  update(data: Data, encoding?: string): this {
    this.#parts.push(toBytes(data, encoding).slice());
    return this;
  }

  digest(encoding?: string): string | Buffer {
    return present(this.#sum(), encoding);
  }
}

export const createHash = (algorithm: string): Hash => new Hash(algorithm);
export const createHmac = (algorithm: string, key: Data): Hash => new Hash(algorithm, toBytes(key));

export const hash = (algorithm: string, data: Data, encoding = "hex"): string | Buffer =>
  createHash(algorithm).update(data).digest(encoding);

export function randomBytes(size: number, callback?: (error: null, bytes: Buffer) => void): Buffer {
  const bytes = getRandomValues(Buffer.alloc(size));
  if (callback) queueMicrotask(() => callback(null, bytes));
  return bytes;
}

export function randomInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  const range = max - min;
  if (!(range > 0 && range <= 2 ** 48)) throw new RangeError(`no integers from ${min} to ${max}`);
  for (;;) {
    const drawn = getRandomValues(new Uint8Array(6)).reduce((sum, byte) => sum * 256 + byte);
    if (drawn < 2 ** 48 - (2 ** 48 % range)) return min + (drawn % range);
  }
}

export function timingSafeEqual(a: Data, b: Data): boolean {
  const [left, right] = [toBytes(a), toBytes(b)];
  if (left.length !== right.length) throw new RangeError("the inputs must have the same length");
  return crypto.equal(left, right);
}
