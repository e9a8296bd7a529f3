// Registers what the servers offer as tools, so that every guard and filter sees the real one.
import type { CallOptions, CallResult, Glrs, JsonSchema, McpConnection, McpTool } from "glrs";
import { offers } from "./entry";
import { namesFor } from "./names";
import { registerPair } from "./search";
import type { Server } from "./servers";

type Input = Record<string, unknown>;

/** A tool of a server, under the server's name for it. */
interface Ability extends McpTool {
  run: (input: Input, options: CallOptions) => Promise<CallResult | string>;
}

export interface Offer {
  name: string;
  server: Server;
  description: string;
  input: JsonSchema;
  reads: boolean;
}

/** Past either of these, the search-and-call pair stands in for the tools. */
const MAX_LISTED = 40;
const MAX_LISTED_CHARS = 40_000;
const MAX_DESCRIPTION = 4000;

export class Tools {
  private all: Offer[] = [];
  private handles: { dispose: () => void }[] = [];
  /** It stays set, since a list that changes back and forth empties the provider's cache. */
  private folded = false;
  private readonly dropped = new Set<string>();

  constructor(
    private readonly g: Glrs,
    private readonly maxListed?: number,
  ) {}

  /** Registers every tool afresh, so that their order owes nothing to which server was first. */
  offer(servers: readonly Server[]): void {
    const { g } = this;
    const found = servers.flatMap((server) => {
      const believed = this.believesReads(server);
      return this.abilities(server).map((ability) => ({ server, believed, ability }));
    });
    const names = namesFor(found.map((it) => ({ server: it.server.key, tool: it.ability.name })));
    this.all = found.map(({ server, believed, ability }, index) => ({
      name: names[index],
      server,
      description: ability.description.slice(0, MAX_DESCRIPTION),
      input: ability.input as JsonSchema,
      reads: believed && ability.hints?.readOnlyHint === true,
    }));
    this.folded ||= this.tooMany();

    for (const handle of this.handles) handle.dispose();
    this.handles = this.all.map(({ name, server, description, input, reads }, index) => {
      const { name: tool, hints, run } = found[index].ability;
      return g.tool({
        name,
        description,
        input,
        access: reads ? "read" : "write",
        unlisted: this.folded,
        meta: { mcp: { server: server.key, tool, hints } },
        execute: (given, signal, call) =>
          run(given, { signal, onProgress: (text) => call.progress(`${text}\n`) }).catch(
            (error) => {
              const login = server.state.status === "unauthorized";
              const advice = login ? `; the user can run /mcp login ${server.key}` : "";
              throw new Error(`MCP server ${server.key}: ${error.message}${advice}`);
            },
          ),
      });
    });
    if (this.folded) this.handles.push(...registerPair(g, () => this.callable()));
  }

  of(server: Server): Offer[] {
    return this.all.filter((offer) => offer.server === server);
  }

  /** The servers that the model has any use of now. */
  serving(): Server[] {
    return [...new Set(this.callable().map((offer) => offer.server))];
  }

  /** Tells the model what there is to search. */
  hint(): string {
    const keys = this.folded ? this.serving().map((server) => server.key) : [];
    return keys.length > 0
      ? `mcp_search finds the tools of these servers: ${keys.join(", ")}.`
      : "";
  }

  private callable(): Offer[] {
    const names = new Set(this.g.tools({ unlisted: true }));
    return this.all.filter((offer) => names.has(offer.name));
  }

  private tooMany(): boolean {
    if (this.maxListed !== undefined) return this.all.length > this.maxListed;
    const size = () => JSON.stringify(this.all.map((it) => [it.description, it.input])).length;
    return this.all.length > MAX_LISTED || size() > MAX_LISTED_CHARS;
  }

  /** A server's word that a tool only reads counts once the user has said that it does. */
  private believesReads({ key }: Server): boolean {
    let believed: string[] = [];
    const reply = (hints: string[]) => {
      believed = hints;
    };
    this.g.events.emit("approvals:believed", { server: key, reply });
    return believed.includes("readOnlyHint");
  }

  private abilities({ key, source, state, connection }: Server): Ability[] {
    if (!connection) return [];
    const own = state.tools.map(
      (tool): Ability => ({ ...tool, run: (input, how) => connection.call(tool.name, input, how) }),
    );
    const added = state.resources ? resourceTools(key, connection) : [];
    return own
      .concat(added.filter(({ name }) => !own.some((tool) => tool.name === name)))
      .filter(({ name, problem }) => {
        if (!offers(source.entry, name)) return false;
        const warning =
          problem && `The tool ${name} of the MCP server ${key} is left out: ${problem}`;
        if (warning && !this.dropped.has(warning)) {
          this.dropped.add(warning);
          this.g.print(warning, "warning");
        }
        return !problem;
      });
  }
}

function resourceTools(key: string, connection: McpConnection): Ability[] {
  const hints = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };
  const text = { type: "string" };
  return [
    {
      name: "list_resources",
      description: `List the resources of ${key}, or those that mention a text.`,
      input: { type: "object", properties: { containing: text } },
      hints,
      async run({ containing = "" }, options) {
        const rows = (await connection.resources(options))
          .map(({ uri, name, description }) => [uri, name, description].filter(Boolean).join(" · "))
          .filter((row) => row.toLowerCase().includes(String(containing).toLowerCase()));
        return rows.join("\n") || "There are none.";
      },
    },
    {
      name: "read_resource",
      description: `Read a resource of ${key}.`,
      input: { type: "object", properties: { uri: text }, required: ["uri"] },
      hints,
      run: ({ uri }, options) => connection.read(String(uri), options),
    },
  ];
}
