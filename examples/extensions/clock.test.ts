import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("gives the time", async (glrs) => {
    glrs.reply("ok");
    assert.match((await glrs.send("hi")).requests[0], /The time is \d{4}-/);
  });
};
