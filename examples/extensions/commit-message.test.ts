import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("describes what is staged", async (glrs) => {
    await glrs.call("bash", { command: "git init -q && echo a > a && git add a" });
    glrs.reply("Add a");
    assert.match(await glrs.cli("commit-message"), /Add a/);
  });
};
