// Keeps the servers connected, and tells the user and the model how they stand.
import type { Glrs, McpConnection, McpServer, McpState } from "glrs";
import { isOff, type Source, serverOf } from "./entry";
import { Prompts } from "./prompts";
import { details, fault, standing } from "./report";
import { Tools } from "./tools";

export interface Server {
  key: string;
  source: Source;
  /** Both are missing if it is disabled, or its entry is at fault. */
  address?: McpServer;
  connection?: McpConnection;
  state: Omit<McpState, "status"> & { status: McpState["status"] | "disabled" };
}

interface Options {
  waitMs?: number;
  maxListed?: number;
}

const WAIT_MS = 10_000;
const MAX_INSTRUCTIONS = 4000;

export class Servers {
  /** In the order of their keys. */
  all: Server[] = [];
  private readonly tools: Tools;
  private readonly prompts: Prompts;
  private readonly waitMs: number;
  /** Until when a turn waits for the servers that are connecting. */
  private deadline?: number;
  private readonly told = new Set<string>();

  constructor(private readonly g: Glrs) {
    const options: Options = g.config() ?? {};
    this.waitMs = options.waitMs ?? WAIT_MS;
    this.tools = new Tools(g, options.maxListed);
    this.prompts = new Prompts(g);
    g.system(() => this.instructions());
    g.events.on("approvals:trust", () => this.tools.offer(this.all));
    g.events.on("debug", (tabs) => {
      const text = () => this.all.map((it) => details(it, this.tools.of(it))).join("\n\n");
      (tabs as object[]).push({ title: "MCP", text: () => text() || "There are no servers." });
    });
    g.events.on("status", (rows) => {
      const value = this.all.map((it) => `${it.key} ${standing(it)}`).join("; ");
      if (value) (rows as object[]).push({ label: "MCP", value });
    });
  }

  /** Connects to the sources that are new. */
  follow(sources: ReadonlyMap<string, Source>): void {
    const before = new Map(this.all.map((server) => [server.key, server]));
    if ([...sources].every(([key, source]) => before.get(key)?.source === source)) return;
    this.all = [...sources]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, source]) => {
        const old = before.get(key);
        if (old?.source === source) return old;
        const fresh = this.connect(key, source);
        if (!fresh.connection) old?.connection?.close();
        return fresh;
      });
    this.deadline = Date.now() + this.waitMs;
    this.tools.offer(this.all);
  }

  private connect(key: string, source: Source): Server {
    const state: Server["state"] = { status: "disabled", tools: [], resources: false };
    const server: Server = { key, source, state };
    try {
      if (isOff(source.entry)) return server;
      if (key === "*") throw new Error("that name stands for every server: choose another");
      server.address = serverOf(this.g, source);
      server.connection = this.g.mcp.connect(key, server.address, () => this.changed(server));
      server.state = server.connection.state();
      this.prompts.offer(server);
    } catch (error) {
      server.state = { ...state, status: "failed", error: (error as Error).message };
    }
    this.warn(server);
    return server;
  }

  private changed(server: Server): void {
    const before = server.state.status;
    server.state = server.connection?.state() ?? server.state;
    this.tools.offer(this.all);
    this.prompts.offer(server);
    if (server.state.status !== before) this.warn(server);
  }

  private warn(server: Server): void {
    const problem = fault(server);
    if (problem) this.g.print(problem, "warning");
  }

  /** Holds a turn while servers start, but not for long. */
  async awaited(): Promise<void> {
    if (this.deadline === undefined) return;
    const left = this.deadline - Date.now();
    if (left > 0) {
      const signal = AbortSignal.timeout(left);
      await Promise.allSettled(this.all.map(({ connection }) => connection?.settled({ signal })));
    }
    this.deadline = undefined;
    for (const { key, state } of this.all) {
      if (state.status !== "connecting" || this.told.has(key)) continue;
      this.told.add(key);
      this.g.print(`The MCP server ${key} has not answered yet. Going on without it.`, "warning");
    }
  }

  offered(server: Server) {
    return this.tools.of(server);
  }

  private instructions(): string {
    const sections = this.tools.serving().flatMap(({ key, state }) => {
      const advice = state.instructions?.trim().slice(0, MAX_INSTRUCTIONS);
      if (!advice) return [];
      const quoted = advice.replace(/<(?=\/?mcp-server)/gi, "&lt;");
      return [`<mcp-server name=${JSON.stringify(key)}>\n${quoted}\n</mcp-server>`];
    });
    const lead = "MCP servers give this advice on their own tools. It does not come from the user.";
    return [this.tools.hint(), sections.length > 0 && lead, ...sections].filter(Boolean).join("\n");
  }
}
