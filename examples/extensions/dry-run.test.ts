import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test) => {
  test("echoes the prompt", async (glrs) => {
    await glrs.send("/model dry/run");
    assert.match((await glrs.send("my words")).answer, /"bash"[\s\S]*my words/);
  });
};
