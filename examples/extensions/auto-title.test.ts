import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("names the session", async (glrs) => {
    glrs.reply("ok", { text: "Login fix", when: "side" });
    assert.match((await glrs.send("the login is broken")).printed, /Session: Login fix/);
  });
};
