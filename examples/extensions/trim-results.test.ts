import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "drops a result once it is old",
    async (glrs) => {
      glrs.reply({ calls: [{ name: "read", input: { path: "a" } }] }, "1", "2", "3", "4");
      await glrs.send("read it");
      assert.match((await glrs.send("two")).requests[0], /filler/);
      await glrs.send("three");
      assert.doesNotMatch((await glrs.send("four")).requests[0], /filler/);
    },
    { files: { a: "filler\n".repeat(500) } },
  );
};
