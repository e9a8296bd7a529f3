// The two tools that stand in for many. Their text never changes, whatever the servers offer.
import type { Glrs } from "glrs";
import type { Offer } from "./tools";

const MAX_FOUND = 8;
/** Under the size at which a result is cut. */
const MAX_CHARS = 24_000;

type Forwarded = { name: string; input?: Record<string, unknown> };

export function registerPair(g: Glrs, callable: () => Offer[]): void {
  g.tool<{ query?: string }>({
    name: "mcp_search",
    description:
      "Find MCP tools by keywords or by name, with their input schemas. With no query, list all names.",
    input: { type: "object", properties: { query: { type: "string" } } },
    access: "read",
    execute: ({ query }) => search(callable(), query?.trim() ?? ""),
    renderCall: ({ query }) => [[{ text: query ?? "" }]],
  });
  g.tool<Forwarded>({
    name: "mcp_call",
    description: "Call a tool that mcp_search found.",
    input: {
      type: "object",
      properties: {
        name: { type: "string" },
        input: { type: "object", additionalProperties: true },
      },
      required: ["name"],
      additionalProperties: false,
    },
    // It changes nothing itself: the tool that it calls is judged by its own access.
    access: "read",
    inOrder: true,
    meta: { forwards: true },
    execute({ name, input }, signal, call) {
      if (!callable().some((offer) => offer.name === name)) {
        throw new Error(`"${name}" is not an MCP tool that is available; mcp_search finds them`);
      }
      return g.call(name, input, { signal, onProgress: call.progress });
    },
    renderCall: ({ name }) => [[{ text: name }]],
  });
}

function search(offers: Offer[], query: string): string {
  const names = (some: Offer[]) => some.map((offer) => offer.name).join("\n");
  if (!query) return names(offers) || "No MCP tool is available.";
  const found = rank(offers, query);
  if (found.length === 0) return "No tool matches. Search with no query to list their names.";

  const shown: string[] = [];
  let room = MAX_CHARS;
  for (const { name, ability } of found.slice(0, MAX_FOUND)) {
    const text = `${name}\n${ability.description}\nInput: ${JSON.stringify(ability.input)}`;
    room -= text.length;
    if (room < 0 && shown.length > 0) break;
    shown.push(text);
  }
  const rest = found.slice(shown.length, shown.length + 40);
  if (rest.length > 0) shown.push(`More, by name:\n${names(rest)}`);
  return shown.join("\n\n");
}

/** A word counts for more in a name than in a description, and for more the rarer it is. */
function rank(offers: Offer[], query: string): Offer[] {
  const asked = query.split(/[\s,]+/);
  const named = offers.filter((offer) => asked.includes(offer.name));
  if (named.length > 0) return named;

  const rows = offers.map((offer) => ({
    offer,
    name: offer.name.slice("mcp__".length).toLowerCase(),
    description: offer.ability.description.toLowerCase(),
    score: 0,
  }));
  const words = query.toLowerCase().split(/[\s,.:;/_"'?-]+/);
  for (const word of new Set(words.filter(Boolean).slice(0, 20))) {
    const stem = word.length > 3 ? word.replace(/s$/, "") : word;
    const hits = rows.filter((row) => row.name.includes(stem) || row.description.includes(stem));
    const weight = Math.log(1 + rows.length / hits.length);
    for (const row of hits) row.score += weight * (row.name.includes(stem) ? 3 : 1);
  }
  return rows
    .filter((row) => row.score > 0)
    .sort((a, b) => b.score - a.score || a.name.length - b.name.length)
    .map((row) => row.offer);
}
