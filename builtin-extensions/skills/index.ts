// Skills from SKILL.md files, and slash commands from Markdown files.
import type { Glrs } from "glrs";
import { commandFolders, findSkills } from "./find";
import { offerSkills } from "./offer";

const STOCK = {
  init: { description: "Write an AGENTS.md for this project", text: () => import("./init.md") },
  review: {
    description: "Review the uncommitted changes, or those that you name",
    text: () => import("./review.md"),
  },
};

export default async (g: Glrs): Promise<void> => {
  if (g.mode === "cli") return;
  for (const skill of await findSkills(g)) g.skill(skill);
  const refresh = offerSkills(g);
  g.on("turn_start", refresh);

  // By now every extension has its commands, which win over those made from files.
  g.on("session_start", async () => {
    refresh();
    const folders = commandFolders(g);
    if (folders.length > 0) await (await import("./commands")).addMarkdownCommands(g, folders);
    // These come last, so that a file of the same name replaces one.
    for (const [name, { description, text }] of Object.entries(STOCK)) {
      g.command(name, {
        description,
        origin: `builtin:skills/${name}.md`,
        async run(args) {
          const { fill } = await import("./commands");
          g.send(fill((await text()).default, args), { label: `/${name} ${args}`.trim() });
        },
      });
    }
  });
  g.command("skills", {
    description: "List the skills",
    run: async () => (await import("./commands")).listSkills(g),
  });
};
