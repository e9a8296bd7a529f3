import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  g.tool<{ name: string }>({
    name: "greet_$N",
    description: "Greets someone by name.",
    input: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
    execute: ({ name }) => `Hello, ${name}`,
  });
  g.command("greet-$N", { description: "Says hello.", run: () => g.print("Hello") });
};
