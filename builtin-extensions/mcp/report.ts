// How a server is described to the user. Its arguments, headers and URL path may hold keys.
import type { Server } from "./servers";
import type { Offer } from "./tools";

const LOG_LINES = 8;

export function standing({ key, state }: Server): string {
  if (state.status === "unauthorized") return `needs a login: /mcp login ${key}`;
  return state.status === "failed" ? `failed: ${state.error}` : state.status;
}

/** The end of what a failed server printed, without the stack frames that would bury the cause. */
export function lastWords({ state, connection }: Server): string[] {
  const log = state.status === "failed" ? connection?.log() : "";
  const telling = indented(log ?? "").filter((line) => !/^\s*$|^\s{4,}at /.test(line));
  return telling.slice(-LOG_LINES);
}

/** What to warn of, if anything. */
export function fault(server: Server): string | undefined {
  if (server.state.status !== "failed" && server.state.status !== "unauthorized") return undefined;
  const where = server.connection ? "" : ` (in ${server.source.from})`;
  return [`The MCP server ${server.key} ${standing(server)}${where}`, ...lastWords(server)].join(
    "\n",
  );
}

export function details(server: Server, offers: Offer[]): string {
  const { key, source, address, connection } = server;
  const lines = [`${key}: ${standing(server)}`, `From ${source.from}`];
  if (address && "url" in address) lines.push(`At ${new URL(address.url).origin}`);
  else if (address) lines.push(`Runs ${address.command} in ${address.cwd ?? "the project"}`);
  if (offers.length > 0) lines.push("Tools:");
  for (const { name, reads } of offers) lines.push(`  ${name}${reads ? " (only reads)" : ""}`);
  const log = connection?.log();
  if (log) lines.push("Its last output:", ...indented(log));
  return lines.join("\n");
}

const indented = (text: string): string[] => text.split("\n").map((line) => `  ${line}`);
