// /mcp
import { spawn } from "node:child_process";
import type { Glrs, Line, McpConnection, Tone } from "glrs";
import { clientOf } from "./entry";
import { details, lastWords, standing } from "./report";
import type { Server, Servers } from "./servers";

const USAGE = "/mcp NAME shows one. Also /mcp reconnect, login or logout NAME.";

const TONES: Record<Server["state"]["status"], Tone> = {
  connected: "success",
  connecting: "muted",
  disabled: "muted",
  unauthorized: "warning",
  failed: "danger",
};

type Action = (g: Glrs, server: Server, connection: McpConnection) => unknown;

const ACTIONS = new Map<string, Action>([
  ["reconnect", (_g, _server, connection) => connection.reconnect()],
  ["logout", (_g, _server, connection) => connection.logout()],
  ["login", login],
]);

export async function mcp(g: Glrs, servers: Servers, args: string): Promise<void> {
  if (servers.all.length === 0) {
    g.print(
      `There are no MCP servers. Add them to "mcpServers" in ${g.places.config}/config.json.`,
    );
    return;
  }
  // Piped lines cannot look again later.
  if (!g.canAsk) await servers.awaited();
  if (!args) {
    g.print([...overview(servers), [{ text: USAGE, tone: "muted" }]]);
    return;
  }

  const find = (key: string) => servers.all.find((server) => server.key === key);
  const [verb] = args.split(/\s/);
  const action = find(args) ? undefined : ACTIONS.get(verb.toLowerCase());
  const key = action ? args.slice(verb.length).trim() : args;
  const server = !key && servers.all.length === 1 ? servers.all[0] : find(key);
  if (!server) {
    const keys = servers.all.map((it) => it.key).join(", ");
    g.print(
      `${key ? `There is no server "${key}"` : "Name a server"}. There are: ${keys}.`,
      "warning",
    );
  } else if (!action) {
    g.print(details(server, servers.offered(server)));
  } else if (!server.connection) {
    const advice = `Change it in ${server.source.from}, and /reload.`;
    g.print(`${server.key}: ${standing(server)}. ${advice}`, "warning");
  } else {
    const done = act(g, servers, server, () =>
      action(g, server, server.connection as McpConnection),
    );
    if (!g.canAsk) await done;
  }
}

function overview(servers: Servers): Line[] {
  const width = Math.max(...servers.all.map(({ key }) => key.length));
  return servers.all.flatMap((server): Line[] => {
    const count = servers.offered(server).length;
    return [
      [
        { text: `${server.key.padEnd(width)}  `, bold: true },
        { text: standing(server), tone: TONES[server.state.status] },
        { text: count > 0 ? ` · ${count} ${count === 1 ? "tool" : "tools"}` : "", tone: "muted" },
      ],
      ...lastWords(server).map((text): Line => [{ text, tone: "muted" }]),
    ];
  });
}

/** A connection that then fails is reported as any other is. */
async function act(g: Glrs, servers: Servers, server: Server, action: () => unknown) {
  try {
    await action();
    await server.connection?.settled();
    if (server.state.status !== "connected") return;
    g.print(`${server.key} is connected, with ${servers.offered(server).length} tools.`, "success");
  } catch (error) {
    g.print(`${server.key}: ${(error as Error).message}`, "warning");
  }
}

let lastLogin: AbortController | undefined;

async function login(g: Glrs, server: Server, connection: McpConnection): Promise<void> {
  lastLogin?.abort();
  const attempt = new AbortController();
  lastLogin = attempt;
  const { signal } = attempt;
  const { callbackPort, ...client } = clientOf(g, server.source);
  const callback = g.oauthCallback({ port: callbackPort, signal });
  const visit = (address: string) => {
    const page = new URL(address);
    page.searchParams.set("state", callback.state);
    g.print(`To log in to ${server.key}, open:\n${page.href}`);
    if (g.canAsk) browse(page.href);
    return callback.wait();
  };
  try {
    await connection.login({ ...client, redirect: callback.url, visit, signal });
  } finally {
    attempt.abort();
  }
}

/** If there is no browser, the user has the address. */
function browse(page: string): void {
  const openers: Record<string, string[]> = {
    darwin: ["open"],
    win32: ["rundll32", "url.dll,FileProtocolHandler"],
  };
  const [opener, ...args] = openers[process.platform] ?? ["xdg-open"];
  const child = spawn(opener, [...args, page], { stdio: "ignore", detached: true });
  child.on("error", () => undefined);
  child.unref();
}
