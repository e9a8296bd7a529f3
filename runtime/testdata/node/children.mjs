import assert from "node:assert/strict";
import { exec, execFile, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

process.env.GREETING = "hello";
assert.equal(execSync("echo $GREETING; cat", { input: "in", encoding: "utf8" }), "hello\nin");
assert.equal(execSync("pwd").toString().trim(), process.cwd());
assert.throws(() => execSync("echo bad >&2; exit 3", { stdio: "pipe" }), {
  status: 3,
  message: /bad/,
});
assert.equal(spawnSync("no-such-program").error.code, "ENOENT");
assert.equal(spawnSync("sleep", ["60"], { timeout: 20 }).error.code, "ETIMEDOUT");
assert.equal(spawnSync("yes", { maxBuffer: 1000 }).error.code, "ENOBUFS");

assert.deepEqual(await promisify(execFile)("echo", ["$a; b"]), { stdout: "$a; b\n", stderr: "" });
await assert.rejects(promisify(exec)("echo out; exit 2"), { code: 2, stdout: "out\n" });
await assert.rejects(promisify(execFile)("no-such-program"), { code: "ENOENT" });
await assert.rejects(promisify(execFile)("sleep", ["60"], { timeout: 20 }), { signal: "SIGTERM" });
await assert.rejects(promisify(execFile)("yes", { maxBuffer: 1000 }), RangeError);

const cat = spawn("cat");
const closed = once(cat, "close");
cat.stdin.write("é".repeat(100_000));
cat.stdin.end("!");
let echoed = "";
for await (const text of cat.stdout.setEncoding("utf8")) echoed += text;
assert.equal(echoed, `${"é".repeat(100_000)}!`);
assert.deepEqual(await closed, [0, null]);

const group = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
process.kill(-group.pid, "SIGKILL");
assert.deepEqual(await once(group, "exit"), [null, "SIGKILL"]);

const controller = new AbortController();
const aborted = once(spawn("sleep", ["60"], { signal: controller.signal }), "close");
controller.abort();
await assert.rejects(aborted, { name: "AbortError" });
