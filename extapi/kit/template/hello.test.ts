import assert from "node:assert";
import type { Test } from "glrs/test";

export default (test: Test): void => {
  test("the command greets", async (glrs) => {
    const { printed } = await glrs.send("/hello Ada");
    assert.equal(printed, "Hello, Ada!");
  });

  test("the model gets the tool's result", async (glrs) => {
    glrs.reply({ calls: [{ name: "hello_greet", input: { name: "Ada" } }] }, "Done.");
    const { results } = await glrs.send("Greet Ada");
    assert.equal(results[0]?.content, "Hello, Ada!");
  });
};
