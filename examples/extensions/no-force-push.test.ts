import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("reads the command, not its text", async (glrs) => {
    assert.match(
      (await glrs.call("bash", { command: "false && git push -f" })).content,
      /with-lease/,
    );
    assert.ok(!(await glrs.call("bash", { command: "echo 'git push -f'" })).failed);
  });
};
