import assert from "node:assert/strict";
import fs, { existsSync, readFileSync } from "node:fs";
import * as promises from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

await promises.mkdir("a/b", { recursive: true });
await promises.writeFile("a/b/note.txt", "héllo\n", { mode: 0o600 });
await promises.appendFile("a/b/note.txt", Buffer.from("!"));
assert.equal(readFileSync(join(process.cwd(), "a/b/note.txt"), "utf8"), "héllo\n!");
assert.equal(
  (await promises.readFile(pathToFileURL("a/b/note.txt"))).toString("hex", 0, 2),
  "68c3",
);
const stats = await promises.stat("a/b/note.txt");
assert.deepEqual(
  [stats.size, stats.mode, stats.isFile(), stats.isDirectory()],
  [8, 0o100600, true, false],
);

fs.symlinkSync("b/note.txt", "a/link");
assert.equal(await promises.realpath("a/link"), join(process.cwd(), "a/b/note.txt"));
const entries = await promises.readdir("a", { withFileTypes: true });
assert.deepEqual(
  entries.map((e) => [e.name, e.isSymbolicLink()]),
  [
    ["b", false],
    ["link", true],
  ],
);
await promises.cp("a/b", "copy/b", { recursive: true });
assert.deepEqual(fs.readdirSync("copy", { recursive: true }).sort(), ["b", "b/note.txt"]);
await promises.rename("copy/b/note.txt", "moved");
await promises.chmod("moved", 0o755);
await promises.access("moved", promises.constants.X_OK);
fs.utimesSync("moved", 5, new Date(7000));
assert.equal(fs.statSync("moved").mtimeMs, 7000);
assert.match(await promises.mkdtemp("a/t-"), /a\/t-\w+$/);
assert.equal(
  await new Promise((done) => fs.readFile("moved", "utf8", (_, text) => done(text))),
  "héllo\n!",
);

await assert.rejects(promises.readFile("missing"), {
  code: "ENOENT",
  message: /^ENOENT: .*missing/,
});
await assert.rejects(promises.readFile("a"), { code: "EISDIR" });
await assert.rejects(promises.writeFile("moved", "", { flag: "wx" }), { code: "EEXIST" });
await assert.rejects(promises.writeFile("moved", undefined), TypeError);
await assert.rejects(promises.rmdir("a"), { code: "ENOTEMPTY" });
await assert.rejects(promises.rm("a"));
assert.throws(() => fs.mkdirSync("a"), { code: "EEXIST" });
assert.throws(() => fs.rmSync(undefined, { recursive: true, force: true }), TypeError);
assert.equal(fs.statSync("missing", { throwIfNoEntry: false }), undefined);
await promises.rm("", { recursive: true, force: true });
await promises.rm("a", { recursive: true });
assert.deepEqual([existsSync("a"), existsSync("moved"), existsSync("")], [false, true, false]);
