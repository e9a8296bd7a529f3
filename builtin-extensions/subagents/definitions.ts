// Finds the agents that Markdown files define.
import type { Glrs } from "glrs";

export interface Definition {
  name: string;
  description: string;
  instructions?: string;
  model?: string;
  variant?: string;
  tools?: string[];
  /** Taken away from `tools`, or from all. */
  without?: string[];
  readOnly?: boolean;
  file?: string;
}

const KEYS = ["name", "description", "model", "variant", "tools", "disallowed-tools", "read-only"];

/** Every request carries each description. */
const MAX_DESCRIPTION = 1024;

/** The way to MCP tools when there are many. It reaches only those that the agent has. */
const MCP_PAIR = ["mcp_search", "mcp_call"];

const BUILT_IN: Definition[] = [
  { name: "general", description: "the default, with your tools" },
  { name: "explore", description: "reads and searches, and changes nothing", readOnly: true },
];

/** Of several agents with one name, the first is kept. */
export async function findAgents(g: Glrs): Promise<Definition[]> {
  const { root, config, agents } = g.places;
  const inProject = [`${root}/.glrs`, `${root}/.agents`].flatMap((top) => filesIn(g, top));
  const ofUser = [config, agents].flatMap((top) => filesIn(g, top));
  const files = [...inProject.filter((file) => g.trusted(file)), ...ofUser];
  const found: Definition[] = [];
  for (const result of await Promise.allSettled(files.map((file) => read(g, file)))) {
    if (result.status === "fulfilled") found.push(result.value);
    else g.warn(`[subagent] skipped: ${result.reason.message}`);
  }
  const names = new Set<string>();
  return [...found, ...BUILT_IN].filter(({ name }) => !names.has(name) && names.add(name));
}

function filesIn(g: Glrs, top: string): string[] {
  const folder = `${top}/agents`;
  try {
    return g.files
      .entries(folder)
      .filter(({ name }) => /^(?!\.|readme\.md$).*\.md$/.test(name.toLowerCase()))
      .map(({ name }) => `${folder}/${name}`);
  } catch (error) {
    g.warn(`[subagent] skipped: ${(error as Error).message}`);
    return [];
  }
}

async function read(g: Glrs, file: string): Promise<Definition> {
  const { data, body } = await g.files.markdown(file, { keys: KEYS });
  const fault = (key: string, rule: string) => new Error(`${file}: its ${key} must be ${rule}`);

  const text = (key: string): string | undefined => {
    const value = data[key] ?? "";
    if (typeof value !== "string") throw fault(key, "text");
    return value.replace(/\s+/g, " ").trim() || undefined;
  };
  const names = (key: string): string[] | undefined => {
    const value = data[key];
    if (value === undefined) return undefined;
    const words = [value].flat().flatMap((item) => String(item).split(/(?:__\*)?(?:[\s,]+|$)/));
    if (words.some((word) => /[^\w-]/.test(word))) throw fault(key, "a list of tools' names");
    return words.filter(Boolean).map((word) => word.toLowerCase());
  };

  const description = text("description");
  if (!description) throw fault("frontmatter", "there, with a description");
  const readOnly = text("read-only") ?? "false";
  if (!/^(true|yes|on|false|no|off)$/i.test(readOnly)) throw fault("read-only", "true or false");
  const model = text("model");
  const tools = names("tools");
  return {
    name: (text("name") ?? file.slice(file.lastIndexOf("/") + 1, -3)).toLowerCase(),
    description: g.clip(description, MAX_DESCRIPTION),
    instructions: body.trim(),
    model: model?.toLowerCase() === "inherit" ? undefined : model,
    variant: text("variant"),
    tools: tools?.some((name) => name.startsWith("mcp__")) ? [...tools, ...MCP_PAIR] : tools,
    without: names("disallowed-tools"),
    readOnly: /^(true|yes|on)$/i.test(readOnly),
    file,
  };
}
