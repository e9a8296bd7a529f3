import assert from "node:assert/strict";
import { fileURLToPath, pathToFileURL } from "node:url";

for (const [address, base, href, origin] of [
  ["../c/", "https://u:p@a.test:8/a/b/d", "https://u:p@a.test:8/a/c/", "https://a.test:8"],
  [" HTTP://A.test:80/100%?x=1 2 ", undefined, "http://a.test/100%?x=1%202", "http://a.test"],
  ["http://0x7f.1", undefined, "http://127.0.0.1/", "http://127.0.0.1"],
  ["http://a.test\\@b.test/", undefined, "http://a.test/@b.test/", "http://a.test"],
  ["http://[::1]:3/a//b/", undefined, "http://[::1]:3/a//b/", "http://[::1]:3"],
  [
    "https://bücher.test/é",
    undefined,
    "https://xn--bcher-kva.test/%C3%A9",
    "https://xn--bcher-kva.test",
  ],
  ["mailto:a@b", undefined, "mailto:a@b", "null"],
]) {
  const url = new URL(address, base);
  assert.deepEqual([`${url}`, url.origin], [href, origin]);
}
assert.throws(() => new URL("nope"), { name: "TypeError", code: "ERR_INVALID_URL" });

const url = new URL("https://a.test/?a=1&b=%C3%A9+x&a=2");
assert.equal(url.searchParams.get("b"), "é x");
url.searchParams.set("a", "x&y (z)");
url.hash = "top";
assert.equal(url.href, "https://a.test/?a=x%26y+%28z%29&b=%C3%A9+x#top");
url.search = "k=v=w";
assert.deepEqual(Object.fromEntries(url.searchParams), { k: "v=w" });
assert.equal(fileURLToPath(pathToFileURL("/a b/100%#é")), "/a b/100%#é");
assert.ok(import.meta.url.endsWith("/url.mjs"));
