import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "withholds bash until /shell",
    async (glrs) => {
      assert.ok((await glrs.call("bash", { command: "true" })).failed);
      await glrs.send("/shell");
      assert.ok(!(await glrs.call("bash", { command: "true" })).failed);
    },
    { flags: { "no-shell": "" } },
  );
};
