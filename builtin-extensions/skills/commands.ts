// /skills, and the slash commands that are Markdown files.
import type { Glrs, Line } from "glrs";
import { commandName, textOf } from "./find";

export async function addMarkdownCommands(g: Glrs, folders: string[]): Promise<void> {
  for (const folder of folders) {
    // Another agent's command cannot be renamed for our sake.
    const foreign = folder.endsWith("/.claude/commands");
    const owners = new Map(g.inspect().commands.map(({ name, origin }) => [name, origin]));
    for (const { name: file } of g.files.entries(folder)) {
      if (!/^[^.].*\.md$/.test(file.toLowerCase())) continue;
      const [name, path] = [commandName(file.slice(0, -".md".length)), `${folder}/${file}`];
      try {
        const owner = owners.get(name);
        if (!owner) await addCommand(g, name, path);
        else if (!foreign && !/\.md$/i.test(owner))
          throw new Error(`${path}: /${name} belongs to ${owner}`);
      } catch (error) {
        g.warn(`[command] skipped: ${(error as Error).message}`);
      }
    }
  }
}

async function addCommand(g: Glrs, name: string, path: string): Promise<void> {
  const { data, body } = await g.files.markdown(path, { keys: ["description"] });
  g.command(name, {
    description: textOf(data.description) || g.clip(body.split("\n", 1)[0], 80),
    origin: path,
    async run(args) {
      const message = fill((await g.files.markdown(path)).body, args);
      if (!message.trim()) throw new Error(`${path} has no text to send`);
      g.send(message, { label: `/${name} ${args}`.trim() });
    },
  });
}

/** Puts the arguments in place of $ARGUMENTS and $1 to $9, or else after the text. */
export function fill(body: string, args: string): string {
  const placeholder = /\$(ARGUMENTS|[1-9])\b/g;
  if (!body.match(placeholder)) return args ? `${body}\n\n<arguments>${args}</arguments>` : body;
  const words = Array.from(
    args.matchAll(/"([^"]*)"(?=\s|$)|\S+/g),
    ([word, quoted]) => quoted ?? word,
  );
  return body.replace(placeholder, (_, key) =>
    key === "ARGUMENTS" ? args : (words[key - 1] ?? ""),
  );
}

export function listSkills(g: Glrs): void {
  const lines = g.inspect().skills.flatMap((skill): Line[] => {
    const notes = [
      skill.location || "from an extension",
      skill.modelInvocable ? "" : "hidden from the model",
      skill.allowedTools.length > 0 ? `tools: ${skill.allowedTools.join(", ")}` : "",
    ];
    return [
      [{ text: `/${skill.command}  `, tone: "accent" }, { text: g.clip(skill.description, 200) }],
      [{ text: `  ${notes.filter(Boolean).join(" · ")}` }],
    ];
  });
  g.print(lines.length > 0 ? lines : "No skills. Add one as .glrs/skills/NAME/SKILL.md.");
}
