// Registers what the servers offer as tools, so that every guard and filter sees the real one.
import type { CallOptions, CallResult, Glrs, JsonSchema, McpConnection, McpTool } from "glrs";
import { offers } from "./entry";
import { namesFor } from "./names";
import { registerPair } from "./search";
import type { Server } from "./servers";

type Input = Record<string, unknown>;

/** A tool of a server, under the server's name for it. */
interface Ability extends McpTool {
  input: JsonSchema;
  run: (input: Input, options: CallOptions) => Promise<CallResult | string>;
}

export interface Offer {
  name: string;
  server: Server;
  ability: Ability;
  reads: boolean;
  handle?: { dispose: () => void };
}

/** Past either of these, the search-and-call pair stands in for the tools. */
const MAX_LISTED = 40;
const MAX_LISTED_CHARS = 40_000;
const MAX_DESCRIPTION = 4000;

export class Tools {
  private all: Offer[] = [];
  private readonly known = new WeakMap<Server["state"], Ability[]>();
  /** It stays set, since a list that changes back and forth empties the provider's cache. */
  private folded = false;
  private readonly dropped = new Set<string>();

  constructor(
    private readonly g: Glrs,
    private readonly maxListed?: number,
  ) {}

  /** Brings the registered tools in line with what the servers offer now. */
  offer(servers: readonly Server[]): void {
    const before = this.all;
    const found = servers.flatMap((server) => {
      const believed = this.believesReads(server);
      return this.abilities(server).map((ability) => ({ server, believed, ability }));
    });
    const names = namesFor(found.map((it) => ({ server: it.server.key, tool: it.ability.name })));
    this.all = found.map(({ server, believed, ability }, index) => ({
      name: names[index],
      server,
      ability,
      reads: believed && ability.hints?.readOnlyHint === true,
    }));

    // Listed tools are all registered afresh, so that their order owes nothing to which server
    // answered first. The order of unlisted ones does not matter, and there are many.
    const kept = new Map(this.folded ? before.map((offer) => [offer.name, offer]) : []);
    for (const offer of this.all) {
      const old = kept.get(offer.name);
      if (old?.ability !== offer.ability || old.reads !== offer.reads) continue;
      offer.handle = old.handle;
      old.handle = undefined;
    }
    for (const offer of before) offer.handle?.dispose();
    if (!this.folded && this.tooMany()) {
      this.folded = true;
      registerPair(this.g, () => this.callable());
    }
    for (const offer of this.all) offer.handle ??= this.register(offer);
  }

  private register({ name, server, ability, reads }: Offer): Offer["handle"] {
    return this.g.tool({
      name,
      description: ability.description,
      input: ability.input,
      access: reads ? "read" : "write",
      unlisted: this.folded,
      meta: { mcp: { server: server.key, tool: ability.name, hints: ability.hints } },
      async execute(input, signal, call) {
        const onProgress = (text: string) => call.progress(`${text}\n`);
        try {
          return await ability.run(input, { signal, onProgress });
        } catch (error) {
          const login = server.state.status === "unauthorized";
          const advice = login ? `; the user can run /mcp login ${server.key}` : "";
          throw new Error(`MCP server ${server.key}: ${(error as Error).message}${advice}`);
        }
      },
    });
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
    const size = () => JSON.stringify(this.all.map((offer) => offer.ability)).length;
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

  /** They are the very same objects until the server's state changes. */
  private abilities({ key, source, state, connection }: Server): Ability[] {
    const known = this.known.get(state);
    if (known || !connection) return known ?? [];
    const own = state.tools.flatMap(({ name, description, input, hints, problem }): Ability[] => {
      if (!input) {
        if (offers(source.entry, name)) this.drop(key, name, problem);
        return [];
      }
      const run: Ability["run"] = (given, options) => connection.call(name, given, options);
      return [{ name, description: description.slice(0, MAX_DESCRIPTION), input, hints, run }];
    });
    const added = state.resources ? resourceTools(key, connection) : [];
    const all = own
      .concat(added.filter(({ name }) => !own.some((tool) => tool.name === name)))
      .filter(({ name }) => offers(source.entry, name));
    this.known.set(state, all);
    return all;
  }

  private drop(key: string, tool: string, problem?: string): void {
    const warning = `The tool ${tool} of the MCP server ${key} is left out: ${problem}`;
    if (!this.dropped.has(warning)) this.g.print(warning, "warning");
    this.dropped.add(warning);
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
