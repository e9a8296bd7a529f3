import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("blocks only generated files", async (glrs) => {
    assert.match(
      (await glrs.call("write", { path: "Cargo.lock", content: "" })).content,
      /generated/,
    );
    assert.ok(!(await glrs.call("write", { path: "a.rs", content: "" })).failed);
  });
};
