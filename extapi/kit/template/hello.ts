// Save this file, and a running glrs loads it again. `glrs ext test hello` runs its tests.

import type { Glrs } from "glrs";

const greeting = (name: string): string => `Hello, ${name || "world"}!`;

export default (g: Glrs): void => {
  // For you: type /hello Ada.
  g.command("hello", {
    description: "Greets someone",
    run: (name) => g.print(greeting(name)),
  });

  // For the model: ask it to greet Ada.
  g.tool({
    name: "hello_greet",
    description: "Greets someone by name.",
    access: "read",
    input: g.z.object({ name: g.z.string().describe("Who to greet") }),
    execute: ({ name }) => greeting(name),
  });
};
