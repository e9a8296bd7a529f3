import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "reports a failure",
    async (glrs) => {
      assert.match(
        (await glrs.call("write", { path: "a", content: "" })).content,
        /now fails:\n[\s\S]*broken/,
      );
    },
    { config: { extensions: { settings: { "check-edits": { command: "echo broken; false" } } } } },
  );
};
