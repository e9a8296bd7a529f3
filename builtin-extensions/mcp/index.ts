// Gives the model the tools and resources of MCP servers.
//
// entry.ts reads a server as users write it, servers.ts keeps them connected, and tools.ts
// registers what they offer. With no server, none of those is loaded.
import type { Glrs } from "glrs";
import type { Entry, Source } from "./entry";
import type { Servers } from "./servers";

const text = { type: "string" };
const scalar = { type: ["string", "number", "boolean"] };
const texts = { type: "array", items: text };
const pairs = { type: "object", additionalProperties: scalar };

/** Keys that only other agents know are let through. */
const SCHEMA = {
  type: "object",
  additionalProperties: {
    type: "object",
    additionalProperties: {},
    properties: {
      type: text,
      transport: text,
      command: { type: ["string", "array"], items: text },
      args: { type: "array", items: scalar },
      env: pairs,
      environment: pairs,
      cwd: text,
      url: text,
      serverUrl: text,
      httpUrl: text,
      headers: pairs,
      oauth: { type: ["object", "boolean"] },
      disabled: { type: "boolean" },
      enabled: { type: "boolean" },
      includeTools: texts,
      excludeTools: texts,
      disabledTools: texts,
    },
  },
};

type Entries = Record<string, Entry>;

export default (g: Glrs): void => {
  const files = g.setting<Entries>("mcpServers", SCHEMA);
  if (g.mode === "cli") return;

  const sources = new Map<string, Source>();
  const note = (entries: Entries, origin: Omit<Source, "entry">): void => {
    for (const [key, entry] of Object.entries(entries)) sources.set(key, { ...origin, entry });
  };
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
