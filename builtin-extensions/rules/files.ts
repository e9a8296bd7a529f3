import type { Glrs } from "glrs";

export type Rules = { file: string; text: string };

/** A folder's rules are in the first of these that it has. */
const NAMES = ["AGENTS.md", "AGENT.md", "CLAUDE.md"];
const MAX_BYTES = 100_000;

/** Reads the rules that always apply: the machine's, the user's, then each folder's down to where glrs started. */
export async function standingRules(g: Glrs): Promise<Rules[]> {
  const { home, config, agents, cwd } = g.places;
  const configs = agents.slice(0, -"/agents".length);
  const machine = ["/etc"];
  if (process.platform === "darwin") machine.push("/Library/Application Support");
  if (process.env.ProgramData) machine.push(process.env.ProgramData);
  const own = [
    ...machine.flatMap((folder) => [`${folder}/ampcode`, `${folder}/glrs`]),
    ...[`${configs}/amp`, config, agents, configs],
  ];

  const underHome = foldersFrom(g.files.resolve(home), cwd);
  const found = await Promise.all([
    rulesIn(g, own, NAMES.slice(0, 1)),
    rulesIn(g, underHome.length > 0 ? underHome : foldersFrom("", cwd)),
  ]);
  const all = found.flat();
  return all.filter(({ file }, i) => all.findIndex((other) => other.file === file) === i);
}

export async function rulesIn(g: Glrs, folders: string[], names = NAMES): Promise<Rules[]> {
  const found: Rules[] = [];
  for (const folder of folders) {
    for (const name of names) {
      const path = `${folder}/${name}`;
      const rules = g.files.exists(path) && (await read(g, path));
      if (!rules) continue;
      found.push(rules);
      break;
    }
  }
  return found;
}

/** Lists `top`, `path` and what lies between them, or nothing if `path` is not under `top`. */
export function foldersFrom(top: string, path: string): string[] {
  const [above, parts] = [top.split(/[/\\]/), path.split(/[/\\]/)];
  if (above.some((part, i) => part !== parts[i])) return [];
  return parts.map((_, i) => parts.slice(0, i + 1).join("/")).slice(above.length - 1);
}

async function read(g: Glrs, path: string): Promise<Rules | undefined> {
  try {
    const file = g.files.resolve(path);
    const { lines, more, cuts } = await g.files.read(path, { maxBytes: MAX_BYTES, judged: [file] });
    // A cloned repository could link its AGENTS.md to a key, and have that sent to the model.
    if (!file.toLowerCase().endsWith(".md"))
      throw new Error(`${path} links to ${file}, which is not Markdown`);
    const text = lines.join("\n").trim();
    if (!more && cuts.length === 0) return text ? { file, text } : undefined;
    g.print(
      `${path} is over ${MAX_BYTES} bytes; the model is told to read the rest itself`,
      "warning",
    );
    return { file, text: `${text}\n[The file goes on: read it from line ${lines.length}.]` };
  } catch (error) {
    g.print(`Rules skipped: ${(error as Error).message}`, "warning");
    return undefined;
  }
}
