// Git worktrees for work in parallel: `glrs wt` and /wt.
import type { Glrs } from "glrs";
import skill from "./skill.md";

const description = "Manage git worktrees: new, list, doctor, rm, clean";

export default (g: Glrs): void => {
  const run = async (args: string[]) => (await import("./verbs")).wt(g, args);
  g.cli("wt", {
    description,
    run,
    complete: async (_, before) => (await import("./verbs")).complete(g, before),
  });
  if (g.mode === "cli") return;

  g.command("wt", { description, run: (args) => run(args.split(/\s+/).filter(Boolean)) });
  g.skill({ name: "worktree", description: "Make or remove git worktrees.", body: skill.trim() });
  g.prompt(() => {
    const made = g.entries("worktree") as { path: string; branch: string }[];
    const removed = g.entries("worktree:removed") as { path: string }[];
    const count = (all: { path: string }[], path: string) =>
      all.filter((it) => it.path === path).length;
    const open = made.filter(({ path }) => count(made, path) > count(removed, path));
    const names = new Set(open.map(({ branch, path }) => `${branch} at ${path}`));
    return names.size > 0 ? `Worktrees made in this session: ${[...names].join("; ")}` : "";
  });
};
