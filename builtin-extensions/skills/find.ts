// Finds the skills and the commands on disk.
import type { Frontmatter, Glrs, SkillSpec } from "glrs";

const MAX_DEPTH = 4;
/** For each root, so that a link to a large tree cannot hold up the start. */
const MAX_FOLDERS = 2000;
const SKIPPED = ["node_modules", ".git", "scripts", "references", "assets"];
const LIMITS = { name: 64, description: 1024, compatibility: 500 };
const KEYS = [
  "name",
  "description",
  "allowed-tools",
  "disable-model-invocation",
  "trigger",
  "license",
  "compatibility",
  "metadata",
];

/** Of several skills with one name, the first is kept. */
export async function findSkills(g: Glrs): Promise<SkillSpec[]> {
  const { root, config, agents } = g.places;
  const roots = [`${root}/.glrs`, `${root}/.agents`, `${root}/.claude`, config, agents]
    .map((folder) => `${folder}/skills`)
    .concat(g.folders("skills").map(({ dir }) => dir));
  const seen = new Set<string>();
  const files = roots.flatMap((folder) => skillFiles(g, folder, seen));
  const skills = new Map<string, SkillSpec>();
  for (const result of await Promise.allSettled(files.map((file) => readSkill(g, file)))) {
    if (result.status === "rejected") g.warn(`[skill] skipped: ${result.reason.message}`);
    else if (!skills.has(result.value.name)) skills.set(result.value.name, result.value);
  }
  return [...skills.values()];
}

export function commandFolders(g: Glrs): string[] {
  return [`${g.root}/.glrs`, `${g.root}/.claude`, g.places.config]
    .map((folder) => `${folder}/commands`)
    .filter((folder) => g.files.entries(folder).length > 0);
}

/** Walks level by level. `seen` holds real paths, since links may lead to a folder twice. */
function skillFiles(g: Glrs, top: string, seen: Set<string>): string[] {
  const files: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const [searched, { folder, depth }] of queue.entries()) {
    if (searched > MAX_FOLDERS) {
      g.warn(`[skill] ${top} has over ${MAX_FOLDERS} folders, and was not searched to its end`);
      break;
    }
    try {
      const entries = g.files.entries(folder);
      if (entries.length === 0) continue;
      const real = g.files.resolve(folder);
      if (seen.has(real)) continue;
      seen.add(real);
      const file = entries.find(({ name }) => name.toLowerCase() === "skill.md");
      if (file) files.push(`${folder}/${file.name}`);
      if (depth === MAX_DEPTH || (file && depth > 0)) continue;
      for (const entry of entries) {
        if (entry.isFile || SKIPPED.includes(entry.name)) continue;
        queue.push({ folder: `${folder}/${entry.name}`, depth: depth + 1 });
      }
    } catch (error) {
      g.warn(`[skill] skipped: ${(error as Error).message}`);
    }
  }
  return files;
}

async function readSkill(g: Glrs, location: string): Promise<SkillSpec> {
  const { data } = await g.files.markdown(location, { keys: KEYS });
  const text = (key: string) => textOf(data[key]);
  const [name, description] = [text("name"), text("description")];
  if (!name || !description) {
    throw new Error(`${location} has no ${name ? "description" : "name"} in its frontmatter`);
  }

  const warn = (fault: string) => g.warn(`[skill] ${location}: ${fault}`);
  for (const [key, limit] of Object.entries(LIMITS)) {
    if (text(key).length > limit) warn(`its ${key} is over ${limit} characters`);
  }
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) warn(`"${name}" is not lower case with hyphens`);
  else if (location.split(/[/\\]/).at(-2) !== name) warn(`"${name}" is not its folder's name`);

  const metadata = typeof data.metadata === "object" ? Object.entries(data.metadata) : [];
  return {
    name,
    description,
    location,
    command: `skill:${commandName(text("trigger") || name)}`,
    modelInvocable: !/^(true|yes|1|on)$/i.test(text("disable-model-invocation")),
    allowedTools: text("allowed-tools").match(/[^\s,(]+(\s*\([^)]*\)?)?/g) ?? [],
    license: text("license"),
    compatibility: text("compatibility"),
    metadata: Object.fromEntries(metadata.map(([key, value]) => [key, textOf(value)])),
  };
}

/** Puts any value on one line. */
export function textOf(value: Frontmatter = ""): string {
  if (typeof value === "string") return value.replace(/\s*\n\s*/g, " ");
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return textOf(Object.entries(value).map(([key, item]) => `${key}: ${textOf(item)}`));
}

/** Makes a name that can be typed after a slash. */
export function commandName(name: string): string {
  return name
    .toLowerCase()
    .replace(/[\0- /=\x7f-\xa0]+|\s+/g, "-")
    .replace(/^-+/, "");
}
