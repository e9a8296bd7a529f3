// The system prompt, with the rules in AGENTS.md files.
import type { Glrs } from "glrs";
import { foldersFrom, type Rules, rulesIn, standingRules } from "./files";
import system from "./system.md";

const READ_ONLY =
  "This session is read-only: no tool can change anything. Describe a change instead of making it; `glrs code` can make it.";

const UNFINISHED = {
  interrupted: "The user interrupted your last turn",
  failed: "Your last turn failed",
};

export default async (g: Glrs): Promise<void> => {
  if (g.mode === "cli") return;
  const standing = await standingRules(g);

  g.system(system.trim());
  if (g.readOnly) g.system(READ_ONLY);
  g.system(() => surroundings(g));
  if (standing.length > 0) g.system(`<repo-rules>\n${quoted(standing)}\n</repo-rules>`);

  // The history does not show that a turn ended early.
  g.on("before_request", ({ previous = "done" }) => {
    if (previous === "done") return;
    return `[system-reminder]${UNFINISHED[previous]}, so its work may be unfinished.[/system-reminder]`;
  });

  // A folder's own rules come with the first file read in it, and again once the model has lost them.
  // Each agent has its own context, so each needs them.
  const visited = new Set<string>();
  g.on("compact", ({ agent = "" }) => {
    for (const key of visited) if (key.startsWith(`${agent}:`)) visited.delete(key);
  });
  g.on("session_switch", () => visited.clear());
  g.on("turn_start", () => {
    if (g.usage().tokens === null) visited.clear();
  });
  g.on("tool_end", async ({ name, input, ok, result, agent = "" }) => {
    if (name !== "read" || !ok || typeof input.path !== "string") return;
    const folders = foldersFrom(g.root, g.files.resolve(input.path))
      .slice(1, -1)
      .filter((folder) => !visited.has(`${agent}:${folder}`) && visited.add(`${agent}:${folder}`));
    const found = await rulesIn(g, folders);
    const fresh = found.filter(({ file }) => !standing.some((known) => known.file === file));
    return fresh.length > 0 ? `${result}\n\nAGENTS.md guidance:\n${quoted(fresh)}` : undefined;
  });
};

/** Gives the day on which the conversation began, so that the prompt is the same after a resume. */
function surroundings(g: Glrs): string {
  const { root, cwd } = g.places;
  const started = cwd === root ? "" : ` The user started glrs in ${cwd}.`;
  const day = g.session().createdAt.slice(0, 10);
  return `The project is ${root}; paths and commands start there.${started} The system is ${process.platform}. The conversation began on ${day}.`;
}

function quoted(rules: Rules[]): string {
  return rules.map(({ file, text }) => `From ${file}:\n${text}`).join("\n\n");
}
