import assert from "node:assert/strict";

assert.equal(Bun.file("deep/a.json").size, 0);
assert.equal(await Bun.write("deep/a.json", '{"é":1}'), 8);
assert.deepEqual(
  [Bun.file("deep/a.json").size, await Bun.file("deep/a.json").json()],
  [8, { é: 1 }],
);
assert.deepEqual([Bun.which("sh").endsWith("/sh"), Bun.which("no-such-program")], [true, null]);
assert.throws(() => Bun.spawn(["no-such-program"]), { code: "ENOENT" });

const child = Bun.spawn(["sh", "-c", "cat; ls >&2; exit 4"], {
  cwd: "deep",
  stdin: "pipe",
  stderr: "pipe",
});
child.stdin.write("in");
child.stdin.end();
assert.equal(await child.exited, 4);
assert.deepEqual(
  [await new Response(child.stdout).text(), await child.stderr.text()],
  ["in", "a.json\n"],
);

const group = Bun.spawn(["sleep", "60"], { detached: true, stdout: "ignore" });
process.kill(-group.pid, "SIGTERM");
assert.equal(await group.exited, 143);
