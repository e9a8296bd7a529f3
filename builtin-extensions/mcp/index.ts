// Gives the model the tools and resources of MCP servers, and the user their prompts.
//
// entry.ts reads a server as users write it, servers.ts keeps them connected, and tools.ts
// registers what they offer. With no server, none of those is loaded.
import type { Glrs } from "glrs";
import type { Entry, Source } from "./entry";
import type { Servers } from "./servers";

const string = { type: "string" };
const scalar = { type: ["string", "number", "boolean"] };
const text = (description: string) => ({ description, type: "string" });
const texts = (description: string) => ({ description, type: "array", items: string });
const pairs = (description: string) => ({
  description,
  type: "object",
  additionalProperties: scalar,
});

/** Keys that only other agents know are let through. */
const SCHEMA = {
  description: "The MCP servers whose tools the model gets, by name.",
  type: "object",
  additionalProperties: {
    type: "object",
    additionalProperties: {},
    properties: {
      type: text("stdio, http or sse. It can be left out."),
      transport: text("Another name for type."),
      command: {
        description: "The program, which no shell runs.",
        type: ["string", "array"],
        items: string,
      },
      args: { description: "The program's arguments.", type: "array", items: scalar },
      env: pairs("The program's variables."),
      environment: pairs("Another name for env."),
      cwd: text("The program's folder, from the project's root."),
      url: text("The address of a remote server."),
      serverUrl: text("Another name for url."),
      httpUrl: text("Another name for url."),
      headers: pairs("Sent to that host alone."),
      oauth: {
        description: "A client that you registered.",
        type: ["object", "boolean"],
        additionalProperties: {},
        properties: {
          clientId: text("Its id."),
          clientSecret: text("Its secret."),
          scopes: texts("What it asks for."),
          callbackPort: { description: "The port of its redirect URL.", type: "integer" },
        },
      },
      disabled: { description: "Leaves the server out.", type: "boolean" },
      enabled: { description: "False leaves the server out.", type: "boolean" },
      includeTools: texts("The only tools to keep."),
      excludeTools: texts("The tools to leave out."),
      disabledTools: texts("Another name for excludeTools."),
    },
  },
};

type Entries = Record<string, Entry>;

export default async (g: Glrs): Promise<void> => {
  const files = g.setting<Entries>("mcpServers", SCHEMA);
  if (g.mode === "cli") return;

  const sources = new Map<string, Source>();
  const note = (entries: Entries, origin: Omit<Source, "entry">): void => {
    for (const [key, entry] of Object.entries(entries)) sources.set(key, { ...origin, entry });
  };
  const shared = `${g.root}/.mcp.json`;
  if (g.files.exists(shared) && g.trusted(shared)) {
    note((await import("./project")).serversIn(g, shared), { from: shared, scope: "project" });
  }
  for (const { file, scope, value } of files) note(value, { from: file, scope });
  note(g.mcp.given as Entries, { from: "the editor", scope: "given" });

  let opening: Promise<Servers> | undefined;
  const open = async (): Promise<Servers> => {
    if (!opening) {
      opening = import("./servers").then(({ Servers }) => new Servers(g));
      g.on("turn_start", async () => (await opening)?.awaited());
    }
    const servers = await opening;
    servers.follow(sources);
    return servers;
  };

  if (sources.size > 0) g.on("session_start", async () => void (await open()));
  g.events.on("mcp:add", (entries) => {
    note(entries as Entries, { from: "an extension", scope: "given" });
    void open();
  });
  g.events.on("mcp:servers", (keys) => {
    for (const key of sources.keys()) (keys as Set<string>).add(key);
  });
  g.command("mcp", {
    description: "Show the MCP servers, reconnect one or log in",
    duringTurn: true,
    run: async (args) => (await import("./command")).mcp(g, await open(), args),
  });
};
