import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "stops the second turn",
    async (glrs) => {
      glrs.reply("ok");
      await glrs.send("one");
      await assert.rejects(glrs.send("two"), /cancelled the turn/);
    },
    { flags: { budget: "10" } },
  );
};
