// Offers a server's prompts as commands: /mcp:SERVER:PROMPT.
import type { Glrs, McpPrompt } from "glrs";
import type { Server } from "./servers";

const PATIENCE_MS = 60_000;

export class Prompts {
  /** By command. One cannot be taken away, so it looks up here what it stands for now. */
  private readonly offered = new Map<string, { server: Server; prompt: McpPrompt }>();

  constructor(private readonly g: Glrs) {}

  offer(server: Server): void {
    for (const prompt of server.state.prompts ?? []) {
      const name = `mcp:${server.key}:${prompt.name}`.toLowerCase().replace(/[^\w:.-]+/g, "-");
      const description = `${this.g.clip(prompt.description, 200)} ${formOf(prompt)}`.trim();
      if (!this.offered.has(name)) {
        this.g.command(name, { description, run: (args) => this.send(name, args) });
      }
      this.offered.set(name, { server, prompt });
    }
  }

  private async send(name: string, args: string): Promise<void> {
    const { server, prompt } = this.offered.get(name) ?? {};
    if (!server?.connection || !prompt) throw new Error("its server is gone");
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const { content, images } = await server.connection.prompt(prompt.name, filled(prompt, args), {
      signal,
    });
    if (!content.trim()) throw new Error("the server gave no text to send");
    if (images?.length) this.g.print("The prompt's images are left out.", "warning");
    this.g.send(content, { label: `/${name} ${args}`.trim() });
  }
}

const formOf = (prompt: McpPrompt): string =>
  (prompt.arguments ?? [])
    .map(({ name, required }) => (required ? `<${name}>` : `[${name}]`))
    .join(" ");

/** Each argument takes a word or a "quoted phrase", and the last all that is left. */
function filled(prompt: McpPrompt, args: string): Record<string, string> {
  const wanted = prompt.arguments ?? [];
  const given: Record<string, string> = {};
  let rest = args;
  for (const argument of wanted) {
    const next = argument === wanted.at(-1) ? /^"([^"]*)"$|^.*/s : /^"([^"]*)"|^\S*/;
    const [taken, value = taken] = next.exec(rest) ?? [""];
    rest = rest.slice(taken.length).trimStart();
    if (value) given[argument.name] = value;
    else if (argument.required) throw new Error(`it takes ${formOf(prompt)}`);
  }
  if (rest) throw new Error("it takes no arguments");
  return given;
}
