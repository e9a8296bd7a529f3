import assert from "node:assert/strict";
import path from "node:path";

for (const [input, ...expected] of [
  ["", ".", ".", "", ""],
  ["/", "/", "/", "", ""],
  ["a", "a", ".", "a", ""],
  ["/a", "/a", "/", "a", ""],
  ["a/b/", "a/b/", "a", "b", ""],
  ["./a/../b.tar.gz", "b.tar.gz", "./a/..", "b.tar.gz", ".gz"],
  ["/a//.env", "/a/.env", "/a/", ".env", ""],
  ["../..", "../..", "..", "..", ""],
]) {
  const found = [path.normalize, path.dirname, path.basename, path.extname].map((f) => f(input));
  assert.deepEqual(found, expected);
}
assert.equal(path.join("a", "", "../b", "/c/"), "b/c/");
assert.equal(path.resolve("x", "/a", "b/", ".."), "/a");
assert.equal(path.resolve(), process.cwd());
assert.deepEqual([path.relative("/a/b", "/a/c"), path.relative("a", "a/")], ["../c", ""]);
assert.equal(path.basename("/a/b.ts", ".ts"), "b");
assert.deepEqual(path.parse("/a/b.ts"), {
  root: "/",
  dir: "/a",
  base: "b.ts",
  ext: ".ts",
  name: "b",
});
assert.equal(path.posix.format({ root: "/", dir: "/", name: "b", ext: "ts" }), "/b.ts");
assert.throws(() => path.join("a", undefined), TypeError);
