import assert from "node:assert/strict";
import { watch } from "node:fs";

assert.throws(() => process.exit(1), /cannot end glrs/);
assert.throws(() => process.kill(process.pid, "SIGCONT"), /cannot signal glrs/);
assert.throws(() => JSON.parse("[".repeat(10_001)), /nested more than 10000 deep/);
assert.equal(JSON.parse(JSON.stringify('"['.repeat(20_000))).length, 40_000);
assert.throws(() => JSON.parse("{"), SyntaxError);
assert.throws(() => watch("."), /"node:fs" has no watch/);
await assert.rejects(import("node:net"), /"node:net" is not available/);
await assert.rejects(import(["node", "dns"].join(":")), /"node:dns" is not available/);
assert.equal((await import("node:path")).default.sep, "/");
assert.deepEqual(await Array.fromAsync(ReadableStream.from([1, 2])), [1, 2]);
