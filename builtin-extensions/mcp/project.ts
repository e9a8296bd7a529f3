// The `.mcp.json` that a project keeps for other agents too.
import { readFileSync } from "node:fs";
import type { Glrs } from "glrs";
import type { Entry } from "./entry";

export function serversIn(g: Glrs, file: string): Record<string, Entry> {
  try {
    const servers = JSON.parse(readFileSync(file, "utf8").trim())?.mcpServers;
    if (servers?.constructor !== Object) throw new Error('it needs an object "mcpServers"');
    return servers;
  } catch (error) {
    g.warn(`[mcp] skipped ${file}: ${(error as Error).message}`);
    return {};
  }
}
