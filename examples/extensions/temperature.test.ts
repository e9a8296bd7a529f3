import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "changes the request",
    async (glrs) => {
      glrs.reply("ok");
      assert.match((await glrs.send("hi")).requests[0], /"temperature":0.2/);
    },
    { flags: { temperature: "0.2" } },
  );
};
