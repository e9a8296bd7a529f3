import type { Glrs, Question } from "glrs";

export default (g: Glrs): void => {
  const asks = (name: string, question: () => Question) =>
    g.command(name, {
      description: "",
      run: async () => g.print(`${name} got ${JSON.stringify(await g.ask(question()))}`),
    });
  const choices = [{ value: "yes", label: "Yes, go on", key: "y" }, "later", "never"];
  asks("pick", () => ({ title: "Go on?", body: "the body", choices, initial: "later" }));
  asks("word", () => ({ title: "Which word?", initial: "pre" }));
  asks("hidden", () => ({ title: "Which key?", secret: true }));
  asks("brief", () => ({ title: "Too slow?", signal: AbortSignal.timeout(50) }));
  g.command("noise", { description: "", run: () => console.log("only in the log") });
  g.tool({
    name: "wedge",
    description: "",
    access: "read",
    input: { type: "object" },
    execute: () => g.ask({ title: "Wedge it?", choices }).then(String),
  });
};
