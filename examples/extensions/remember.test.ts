import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("a note reaches the system prompt", async (glrs) => {
    await glrs.call("remember", { fact: "Tests need Docker" });
    await glrs.send("/reload");
    glrs.reply("ok");
    assert.match((await glrs.send("hi")).requests[0], /- Tests need Docker/);
  });
};
