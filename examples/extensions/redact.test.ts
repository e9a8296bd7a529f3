import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test(
    "masks a token",
    async (glrs) => {
      assert.equal((await glrs.call("read", { path: "a.txt" })).content, "1|key=[redacted]");
    },
    { files: { "a.txt": `key=sk-${"x".repeat(30)}` } },
  );
};
