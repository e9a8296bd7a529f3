// Names tools as every provider allows: at most 64 letters, digits, `_` or `-`.
import { createHash } from "node:crypto";

const MAX = 64;

/**
 * Gives each tool a name of its own. One that is too long, or taken, ends in a hash of what it
 * stands for. A name that is valid as it is never yields to one that had to be changed.
 */
export function namesFor(tools: readonly { server: string; tool: string }[]): string[] {
  const written = tools.map(({ server, tool }) => `mcp__${server}__${tool}`);
  const exact = new Set(written);
  const taken = new Set<string>();
  return written.map((whole, index) => {
    let name = whole.replace(/[^\w-]/g, "_");
    if (name.length > MAX || taken.has(name) || (name !== whole && exact.has(name))) {
      const { server, tool } = tools[index];
      const hash = createHash("sha256").update(JSON.stringify([server, tool]));
      // The server's part is cut first, since the tool's says more.
      const room = Math.max(12, MAX - `mcp____${tool}_12345678`.length);
      const stem = `mcp__${server.slice(0, room)}__${tool}`.replace(/[^\w-]/g, "_");
      name = `${stem.slice(0, MAX - 9)}_${hash.digest("hex").slice(0, 8)}`;
    }
    taken.add(name);
    return name;
  });
}
