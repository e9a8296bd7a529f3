import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("stays out of the history", async (glrs) => {
    glrs.reply("Forty-two", "ok");
    assert.match((await glrs.send("/btw how many?")).printed, /Forty-two/);
    assert.doesNotMatch((await glrs.send("hi")).requests[0], /how many\?/);
  });
};
