// TextEncoder and TextDecoder, and the conversions to bytes that the other modules share.

import { codec } from "./native";

export type Data = string | ArrayBufferLike | ArrayBufferView;

/** Gives text as bytes, or a view of binary data. */
export function toBytes(data: Data, encoding = "utf8"): Uint8Array {
  if (typeof data === "string") return codec.encode(data, encoding);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TypeError(`expected a string or bytes, not ${data === null ? null : typeof data}`);
}

export function concat(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    return toBytes(String(text));
  }
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held: Uint8Array = new Uint8Array();
  #started = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = label
      .toLowerCase()
      .replace("utf8", "utf-8")
      .replace(/^(latin1|iso-8859-1|(us-)?ascii)$/, "windows-1252");
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
    codec.decode(this.#held, this.encoding); // refuses an unknown label
  }

  decode(data: Data = "", { stream = false } = {}): string {
    const bytes = this.#held.length > 0 ? concat([this.#held, toBytes(data)]) : toBytes(data);
    const whole = bytes.subarray(0, bytes.length - (stream ? this.#unfinished(bytes) : 0));
    this.#held = bytes.slice(whole.length);
    let text = codec.decode(whole, this.encoding);
    if (this.fatal && text.includes("\ufffd")) {
      const again = codec.encode(text, this.encoding);
      if (again.some((byte, i) => byte !== whole[i])) {
        throw new TypeError(`the data is not valid ${this.encoding}`);
      }
    }
    if (!this.#started && !this.ignoreBOM && text.startsWith("\ufeff")) text = text.slice(1);
    this.#started = stream && (this.#started || whole.length > 0);
    return text;
  }

  /** How many bytes at the end are the start of a character. */
  #unfinished(bytes: Uint8Array): number {
    if (this.encoding === "utf-16le") {
      const odd = bytes.length % 2;
      return odd + (((bytes.at(-1 - odd) ?? 0) & 0xfc) === 0xd8 ? 2 : 0);
    }
    for (let back = 1; back <= 3 && this.encoding === "utf-8"; back++) {
      const byte = bytes.at(-back) ?? 0;
      if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? back : 0;
      if (byte < 0x80) break;
    }
    return 0;
  }
}

/** Something that is read whole, such as a file or a response. */
export abstract class Content {
  abstract bytes(): Promise<Uint8Array>;

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }
  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }
  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}
