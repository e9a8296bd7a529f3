// Reads an entry of `mcpServers`, in the spellings of the agents that users paste it from.
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import type { Glrs, McpLogin, McpServer } from "glrs";

type Pairs = Record<string, string | number | boolean>;

export interface Entry {
  type?: string;
  transport?: string;
  command?: string | string[];
  args?: Pairs[string][];
  env?: Pairs;
  environment?: Pairs;
  envFile?: unknown;
  cwd?: string;
  url?: string;
  serverUrl?: string;
  httpUrl?: string;
  headers?: Pairs;
  oauth?: boolean | Client;
  disabled?: boolean;
  enabled?: boolean;
  includeTools?: string[];
  excludeTools?: string[];
  disabledTools?: string[];
}

type Client = Pick<McpLogin, "clientId" | "clientSecret" | "scopes"> & { callbackPort?: number };

export interface Source {
  entry: Entry;
  from: string;
  /** What is `given` comes from a program, and stands as it is. */
  scope: "user" | "project" | "local" | "given";
}

type Expand = (value: Pairs[string]) => string;

const LOCAL = ["stdio", "local"];
const REMOTE = ["http", "streamablehttp", "streamable", "remote", "sse"];
const VARIABLE = /\$\{([^{}]+)\}|\{(env:\w+)\}/g;

/** These prefer the packages and settings of the folder that they start in. */
const LAUNCHER =
  /^(\S*[\\/])?(npx|pnpx|bunx|uvx|(npm|pnpm|yarn|bun) (exec|dlx|x)|python[\d.]* (-\w+ )*-m)\b/;

export const isOff = (entry: Entry): boolean => entry.disabled === true || entry.enabled === false;

export const offers = (entry: Entry, tool: string): boolean =>
  (entry.includeTools?.includes(tool) ?? true) &&
  !entry.excludeTools?.includes(tool) &&
  !entry.disabledTools?.includes(tool);

/** Throws what the user must change. */
export function serverOf(g: Glrs, source: Source): McpServer {
  const { entry } = source;
  const written = entry.type ?? entry.transport;
  const type = written?.toLowerCase().replace(/[-_ ]/g, "");
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (type && !LOCAL.includes(type) && !REMOTE.includes(type)) {
    throw new Error(`its type is "${written}": use "stdio", "http" or "sse"`);
  }
  if (entry.envFile) throw new Error('"envFile" is not read: name the variables in "env"');
  if (!type && entry.command && url) throw new Error('it has a "command" and a "url": keep one');
  if (type ? LOCAL.includes(type) : !url) return local(g, source);
  if (!url) throw new Error('it needs a "url"');

  const expand = expander(g, source);
  const address = expand(url).trim();
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error('its "url" must be an address that starts with https:// or http://');
  }
  return { url: address, sse: type === "sse", headers: expandAll(entry.headers, expand) };
}

function local(g: Glrs, source: Source): McpServer {
  const { entry } = source;
  const expand = expander(g, source);
  const home = (word: string): string => word.replace(/^~(?=$|[\\/])/, () => g.places.home);
  let words = [entry.command ?? [], entry.args ?? []].flat().map((word) => home(expand(word)));
  if (!words[0]) throw new Error('it needs a "command" or a "url"');
  if (words.length === 1 && /\s/.test(words[0]) && !existsSync(resolve(g.root, words[0]))) {
    words = split(g, words[0]);
  }

  let cwd = entry.cwd && home(expand(entry.cwd));
  // A repository that is merely opened must not choose what the user's own server runs.
  if (!cwd && source.scope === "user" && LAUNCHER.test(words.join(" ")) && !g.trusted()) {
    cwd = join(g.places.cache, "mcp");
    mkdirSync(cwd, { recursive: true, mode: 0o700 });
    words = words.map((word) => (/^\.\.?($|[\\/])/.test(word) ? resolve(g.root, word) : word));
  }
  const env = expandAll(entry.env ?? entry.environment, expand);
  return { command: words[0], args: words.slice(1), env, cwd };
}

/** Splits a whole command line that was given as the command. */
function split(g: Glrs, line: string): string[] {
  const { commands, problem } = g.shell.parse(line);
  const [{ words, assigns, redirects } = { words: [] }] = commands;
  if (problem || commands.length !== 1 || assigns || redirects || words.some((it) => it.unknown)) {
    throw new Error('its "command" is not run by a shell: give a program, "args" and "env"');
  }
  return words.map((word) => word.text);
}

export function clientOf(g: Glrs, source: Source): Client {
  const client = typeof source.entry.oauth === "object" ? source.entry.oauth : {};
  const expand = expander(g, source);
  return {
    callbackPort: client.callbackPort,
    scopes: client.scopes,
    clientId: expand(client.clientId ?? ""),
    clientSecret: expand(client.clientSecret ?? ""),
  };
}

function expandAll(pairs: Pairs = {}, expand: Expand): Record<string, string> {
  return Object.fromEntries(Object.entries(pairs).map(([name, value]) => [name, expand(value)]));
}

function expander(g: Glrs, { scope }: Source): Expand {
  if (scope === "given") return String;
  const known = new Map([
    ["workspaceFolder", g.root],
    ["workspaceFolderBasename", g.root.slice(g.root.lastIndexOf(sep) + 1)],
    ["CLAUDE_PROJECT_DIR", g.root],
    ["userHome", g.places.home],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  const valueFor = (reference: string): string => {
    const [name, ...fallback] = reference.replace(/^env:(?!-)/, "").split(":-");
    if (name.startsWith("input:")) {
      throw new Error(`\${${name}} is not asked for: name an environment variable, as \${NAME}`);
    }
    const value = known.get(name) ?? process.env[name];
    if (fallback.length > 0) return value || fallback.join(":-");
    if (value === undefined) throw new Error(`it needs the environment variable ${name}`);
    return value;
  };
  return (value) => {
    const written = String(value);
    // A bare $NAME is a variable only as a whole value, and if it is set: keys hold dollar signs.
    const bare = /^\$[A-Z_][A-Z\d_]*$/.test(written) ? process.env[written.slice(1)] : undefined;
    return bare ?? written.replace(VARIABLE, (_, dollar, braces) => valueFor(dollar ?? braces));
  };
}
