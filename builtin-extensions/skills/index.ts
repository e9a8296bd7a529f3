// Skills from SKILL.md files, and slash commands from Markdown files.
import type { Glrs } from "glrs";
import { commandFolders, findSkills } from "./find";
import { offerSkills } from "./offer";

export default async (g: Glrs): Promise<void> => {
  if (g.mode === "cli") return;
  for (const skill of await findSkills(g)) g.skill(skill);
  const refresh = offerSkills(g);
  g.on("turn_start", refresh);

  // By now every extension has its commands, which win over those made from files.
  g.on("session_start", async () => {
    refresh();
    const folders = g.mode === "tui" ? commandFolders(g) : [];
    if (folders.length > 0) await (await import("./commands")).addMarkdownCommands(g, folders);
  });
  g.command("skills", {
    description: "List the skills",
    run: async () => (await import("./commands")).listSkills(g),
  });
};
