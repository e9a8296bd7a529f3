// Adds the commands that answer once and exit: glrs ask, exec, review and pr.
import type { CliSpec, Glrs } from "glrs";

export default (g: Glrs): void => {
  if (g.mode !== "cli") return;
  const file = { short: "f", description: "attach this file; may be repeated" };
  const message = { short: "m", description: "add this to the prompt" };
  const reviewing = {
    file,
    message,
    json: { boolean: true, description: "write the review as JSON" },
    pass: { description: "the lowest score that passes, from 0 to 10 (default 6)" },
  };
  const add = (name: "ask" | "exec" | "review" | "pr", spec: Omit<CliSpec, "run">) =>
    g.cli(name, {
      ...spec,
      run: async (args, flags) => (await import("./commands")).run(g, name, args, flags),
    });

  add("ask", {
    description: "Answer a question, and change nothing: ask <question>",
    flags: { file },
  });
  add("exec", {
    description: "Carry out the prompt in a file: exec <file>",
    flags: { file, message },
  });
  add("review", {
    description: "Review the uncommitted changes, or others: review [range] [paths]",
    flags: reviewing,
  });
  add("pr", { description: "Review a pull request through gh: pr [number]", flags: reviewing });
};
