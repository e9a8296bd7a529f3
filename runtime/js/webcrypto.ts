// The global `crypto`.

import { type Data, toBytes } from "./encoding";
import { codec, crypto } from "./native";

export function getRandomValues<View extends ArrayBufferView>(view: View): View {
  crypto.fill(toBytes(view));
  return view;
}

export function randomUUID(): string {
  const bytes = getRandomValues(new Uint8Array(16));
  bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
  bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
  return codec.decode(bytes, "hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export const subtle = {
  async digest(algorithm: string | { name: string }, data: Data): Promise<ArrayBufferLike> {
    const name = typeof algorithm === "string" ? algorithm : algorithm.name;
    return crypto.digest(name, toBytes(data), false).buffer;
  },
};
