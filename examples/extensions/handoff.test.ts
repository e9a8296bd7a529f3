import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("replaces the history", async (glrs) => {
    glrs.reply("ok", "The brief", "ok");
    await glrs.send("ancient words");
    glrs.answer("ship it");
    const last = (await glrs.send("/handoff")).requests[1];
    assert.match(last, /The brief.*ship it/);
    assert.doesNotMatch(last, /ancient words/);
  });
};
