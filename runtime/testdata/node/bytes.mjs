import assert from "node:assert/strict";
import { createHash, createHmac, randomBytes, randomInt, randomUUID } from "node:crypto";

const bytes = Buffer.from("é😀?>");
for (const [encoding, text] of [
  ["hex", "c3a9f09f98803f3e"],
  ["base64", "w6nwn5iAPz4="],
  ["base64url", "w6nwn5iAPz4"],
]) {
  assert.equal(bytes.toString(encoding), text);
  assert.ok(Buffer.from(text, encoding).equals(bytes));
}
assert.equal(Buffer.from("é😀", "utf16le").toString("utf16le"), "é😀");
assert.equal(bytes.subarray(2, 6).toString(), "😀");
assert.equal(Buffer.concat([bytes, bytes]).indexOf("?>", 7), 14);
assert.equal(JSON.stringify(Buffer.alloc(3, "ab")), '{"type":"Buffer","data":[97,98,97]}');
const number = Buffer.alloc(6);
assert.equal(number.slice(1).writeUInt32BE(0x01020304, 1), 5);
assert.equal(number.readUInt16LE(2), 0x0201);
assert.equal(Buffer.from([0x61, 0xff]).toString(), "a\ufffd");
assert.deepEqual([btoa("é"), atob("6Q==")], ["6Q==", "é"]);
assert.throws(() => btoa("😀"), { name: "InvalidCharacterError" });

for (const [label, encoding] of [
  ["utf-8", "utf8"],
  ["utf-16le", "utf16le"],
]) {
  const decoder = new TextDecoder(label);
  const pieces = [...Buffer.from("\ufeffa€😀", encoding)].map((byte) =>
    decoder.decode(Uint8Array.of(byte), { stream: true }),
  );
  assert.equal(pieces.join("") + decoder.decode(), "a€😀");
}
assert.throws(
  () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)),
  TypeError,
);
assert.deepEqual(new TextEncoder().encode("é"), Uint8Array.of(0xc3, 0xa9));

assert.equal(
  createHash("sha1").update("a").update(Buffer.from("bc")).digest("hex"),
  "a9993e364706816aba3e25717850c26c9cd0d89d",
);
assert.equal(createHmac("md5", "").digest("hex"), "74e6f7298a9c2d168935f58c001bad88");
const digest = await crypto.subtle.digest("SHA-256", new Uint8Array());
assert.equal(Buffer.from(digest).toString("hex", 0, 4), "e3b0c442");
assert.throws(() => createHash("nope"));
assert.match(randomUUID(), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
assert.notDeepEqual(randomBytes(16), randomBytes(16));
assert.equal(randomInt(4, 5), 4);
