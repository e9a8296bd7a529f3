// The `.mcp.json` that a project keeps for other agents too.
import { readFileSync } from "node:fs";
import type { Glrs } from "glrs";
import type { Entry } from "./entry";

const LISTS = ["args", "includeTools", "excludeTools", "disabledTools"] as const;

export function serversIn(g: Glrs, file: string): Record<string, Entry> {
  try {
    const servers = JSON.parse(readFileSync(file, "utf8").trim())?.mcpServers;
    if (servers?.constructor !== Object) throw new Error('it needs an object "mcpServers"');
    for (const [key, entry] of Object.entries<Entry | null>(servers)) {
      if (entry?.constructor !== Object) throw new Error(`"${key}" must be an object`);
      const odd = LISTS.find((name) => !Array.isArray(entry[name] ?? []));
      if (odd) throw new Error(`the "${odd}" of "${key}" must be a list`);
    }
    return servers;
  } catch (error) {
    g.warn(`[mcp] skipped ${file}: ${(error as Error).message}`);
    return {};
  }
}
