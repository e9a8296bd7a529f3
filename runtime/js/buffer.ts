import { DOMException } from "./abort";
import { concat, type Data, toBytes } from "./encoding";
import { codec } from "./native";

type Source = Data | ArrayLike<number> | { type: "Buffer"; data: number[] };

// Uint8Array without its static side, which Buffer's own from() does not fit.
const Bytes: new (source: ArrayBufferLike | number, at?: number, length?: number) => Uint8Array =
  Uint8Array;

const latin1 = (bytes: Uint8Array): string => codec.decode(bytes, "latin1");

/** A Buffer over the same memory. */
export const asBuffer = (bytes: Uint8Array): Buffer =>
  new Buffer(bytes.buffer, bytes.byteOffset, bytes.length);

/** Gives text if an encoding is named, as most of Node's functions do. */
export const present = (bytes: Uint8Array, encoding?: string | null): string | Buffer =>
  encoding && encoding !== "buffer" ? codec.decode(bytes, encoding) : asBuffer(bytes);

export class Buffer extends Bytes {
  static from(source: Source, encodingOrOffset?: string | number, length?: number): Buffer {
    if (typeof source === "string") {
      const encoding = typeof encodingOrOffset === "string" ? encodingOrOffset : undefined;
      return asBuffer(toBytes(source, encoding));
    }
    if (source instanceof ArrayBuffer) {
      return new Buffer(source, Number(encodingOrOffset ?? 0), length);
    }
    if (typeof source !== "object") throw new TypeError(`cannot make a Buffer from ${source}`);
    return asBuffer(new Uint8Array("data" in source ? source.data : (source as number[])));
  }

  static alloc(size: number, fill: string | number = 0, encoding?: string): Buffer {
    if (typeof fill === "number") return new Buffer(size).fill(fill);
    const pattern = toBytes(fill, encoding);
    return asBuffer(new Uint8Array(size).map((_, i) => pattern[i % pattern.length] ?? 0));
  }

  static allocUnsafe = (size: number): Buffer => new Buffer(size);
  static isBuffer = (value: unknown): boolean => value instanceof Buffer;
  static byteLength = (data: Data, encoding?: string): number => toBytes(data, encoding).length;

  static concat(parts: readonly Uint8Array[], length?: number): Buffer {
    const whole = concat(parts);
    const result = new Buffer(length ?? whole.length);
    result.set(whole.subarray(0, length));
    return result;
  }

  static compare(a: Uint8Array, b: Uint8Array): number {
    const [left, right] = [latin1(a), latin1(b)];
    return left < right ? -1 : Number(left > right);
  }

  override toString(encoding = "utf8", start?: number, end?: number): string {
    return codec.decode(this.subarray(start, end), encoding);
  }

  toJSON(): Source {
    return { type: "Buffer", data: [...this] };
  }

  override slice(start?: number, end?: number): Uint8Array<ArrayBuffer> {
    return this.subarray(start, end) as Uint8Array<ArrayBuffer>;
  }

  compare(other: Uint8Array): number {
    return Buffer.compare(this, other);
  }

  equals(other: Uint8Array): boolean {
    return this.compare(other) === 0;
  }

  copy(target: Uint8Array, at = 0, start?: number, end?: number): number {
    const part = this.subarray(start, end).subarray(0, target.length - at);
    target.set(part, at);
    return part.length;
  }

  write(text: string, ...rest: (number | string)[]): number {
    const [at, length] = rest.filter((item) => typeof item === "number");
    const encoding = rest.find((item) => typeof item === "string");
    return Buffer.from(text, encoding).copy(this, at, 0, length);
  }

  override indexOf(sought: number | Data, from = 0): number {
    if (typeof sought === "number") return super.indexOf(sought, from);
    const bytes = toBytes(sought);
    let at = super.indexOf(bytes[0] ?? -1, from);
    while (at >= 0 && !bytes.every((byte, i) => byte === this[at + i])) {
      at = super.indexOf(bytes[0] ?? -1, at + 1);
    }
    return at;
  }

  override includes(sought: number | Data, from = 0): boolean {
    return this.indexOf(sought, from) >= 0;
  }
}

// readUInt16LE, writeDoubleBE and their kin are DataView's methods under other names.
for (const name of "Int8 UInt8 Int16 UInt16 Int32 UInt32 BigInt64 BigUInt64 Float Double".split(
  " ",
)) {
  const type = name.replace("UI", "Ui").replace("Float", "Float32").replace("Double", "Float64");
  const size = Number(type.replace(/\D+/, "")) / 8;
  const use = (verb: string, bytes: Buffer, args: unknown[]): unknown =>
    Reflect.apply(
      Reflect.get(DataView.prototype, verb + type),
      new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
      args,
    );
  for (const order of size === 1 ? [""] : ["LE", "BE"]) {
    Object.defineProperty(Buffer.prototype, `read${name}${order}`, {
      value(this: Buffer, at = 0): unknown {
        return use("get", this, [at, order === "LE"]);
      },
    });
    Object.defineProperty(Buffer.prototype, `write${name}${order}`, {
      value(this: Buffer, value: number | bigint, at = 0): number {
        use("set", this, [at, value, order === "LE"]);
        return at + size;
      },
    });
  }
}

export function btoa(text: string): string {
  if (/[\u0100-\uffff]/.test(text)) {
    throw new DOMException("btoa takes only Latin-1 text", "InvalidCharacterError");
  }
  return codec.decode(toBytes(String(text), "latin1"), "base64");
}

export function atob(text: string): string {
  if (/[^A-Za-z0-9+/=\s]/.test(text)) {
    throw new DOMException("atob takes only base64", "InvalidCharacterError");
  }
  return latin1(toBytes(String(text), "base64"));
}
