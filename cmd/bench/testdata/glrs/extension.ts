import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  g.tool({
    name: "greet_$N",
    description: "Greets someone by name.",
    input: g.z.object({ name: g.z.string().describe("Who to greet") }),
    execute: ({ name }) => `Hello, ${name}`,
  });
  g.command("greet-$N", { description: "Says hello.", run: () => g.print("Hello") });
};
