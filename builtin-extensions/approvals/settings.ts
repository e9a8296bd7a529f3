// The `approvals` key of the config.
import type { Glrs } from "glrs";

/** The type of the log entries that hold decisions. */
export const DECISION = "approvals.decision";

export const MODES = ["manual", "write", "assisted", "auto", "bypass"] as const;
export type Mode = (typeof MODES)[number];

export const HINTS = [
  "readOnlyHint",
  "destructiveHint",
  "idempotentHint",
  "openWorldHint",
] as const;
export type Hint = (typeof HINTS)[number];
export type Hints = Record<Hint, boolean>;

export type Entry = {
  type: "shell" | "tool" | "mcpTool";
  server?: string;
  host?: string;
  path?: string;
  rate?: boolean;
  unconfined?: boolean;
} & (
  | { matcher: "exact" | "glob" | "regexp"; pattern: string }
  | { matcher: "hint"; pattern: Partial<Hints> }
);

/** An entry in force. */
export interface Rule {
  entry: Entry;
  /** A config file, or how long the user's answer lasts. */
  origin: string;
}

type Trust = { trustAnnotations?: Hint[] };

interface Written {
  mode?: Mode;
  rater?: string;
  raterTimeoutMs?: number;
  acceptUnconfined?: boolean;
  allow?: Entry[];
  deny?: Entry[];
  escalate?: Entry[];
  mcp?: { defaults?: Trust; servers?: Record<string, Trust> };
}

export interface Settings {
  mode: Mode;
  rater?: string;
  raterTimeoutMs: number;
  acceptUnconfined: boolean;
  allow: Rule[];
  deny: Rule[];
  escalate: Rule[];
  /** The hints that are believed, by server. "*" stands for the servers that are not named. */
  trust: Map<string, Hint[]>;
  /** What the user set with /approvals. It wins over the rest, and outlasts a reload. */
  chosen: { mode?: Mode; trust: Map<string, Hint[]> };
}

export const modeOf = ({ chosen, mode }: Settings): Mode => chosen.mode ?? mode;

export const believed = ({ chosen, trust }: Settings, server: string): Hint[] =>
  chosen.trust.get(server) ?? trust.get(server) ?? trust.get("*") ?? [];

export function readSettings(g: Glrs): Settings {
  const kept = globalThis as unknown as Record<symbol, Settings["chosen"]>;
  const key = Symbol.for("glrs.approvals");
  kept[key] ??= { trust: new Map() };
  const settings: Settings = {
    chosen: kept[key],
    mode: "assisted",
    raterTimeoutMs: 30_000,
    acceptUnconfined: false,
    allow: [],
    deny: [],
    escalate: [],
    trust: new Map(),
  };
  const untrusted = ["approvals.deny", "approvals.escalate"];
  for (const { file, scope, value } of g.setting<Mode | Written>("approvals", schema, {
    untrusted,
  })) {
    const written = typeof value === "string" ? { mode: value } : value;
    const rules = (entries: Entry[] = []) => entries.map((entry) => ruleOf(entry, file));
    settings.mode = written.mode ?? settings.mode;
    settings.rater = written.rater ?? settings.rater;
    settings.raterTimeoutMs = written.raterTimeoutMs ?? settings.raterTimeoutMs;
    if (scope === "user") settings.acceptUnconfined = written.acceptUnconfined ?? false;
    if (written.allow) settings.allow = rules(written.allow);
    settings.deny.push(...rules(written.deny));
    settings.escalate.push(...rules(written.escalate));
    const servers = { "*": written.mcp?.defaults, ...written.mcp?.servers };
    for (const [server, trust] of Object.entries(servers)) {
      if (trust?.trustAnnotations) settings.trust.set(server, trust.trustAnnotations);
    }
  }
  return settings;
}

function ruleOf(entry: Entry, file: string): Rule {
  try {
    if (entry.matcher === "regexp") new RegExp(entry.pattern);
  } catch {
    throw new Error(`${file}: the pattern ${JSON.stringify(entry.pattern)} is not a valid regexp`);
  }
  return { entry, origin: file };
}

const text = { type: "string", minLength: 1 };
const flag = { type: "boolean" };
const object = (properties: object) => ({
  type: "object",
  properties,
  additionalProperties: false,
});
const when = (key: string, value: string, must: object, otherwise: object = {}) => ({
  if: { properties: { [key]: { const: value } } },
  // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
  then: must,
  else: otherwise,
});
const about = (description: string, schema: object) => ({ description, ...schema });
const type = (...types: string[]) => ({ properties: { type: { enum: types } } });
const pattern = (schema: object) => ({ properties: { pattern: schema } });

const entries = { $ref: "#/$defs/entries" };
const trust = object({
  trustAnnotations: {
    description: "The hints that are believed.",
    type: "array",
    items: { enum: HINTS },
  },
});
const hints = {
  ...object(Object.fromEntries(HINTS.map((hint) => [hint, flag]))),
  minProperties: 1,
};

const entry = {
  ...object({
    type: {
      description: "Only a shell entry can allow a command.",
      enum: ["shell", "tool", "mcpTool"],
    },
    matcher: { description: "How the pattern is read.", enum: ["exact", "glob", "regexp", "hint"] },
    pattern: { description: "The command or the tool's name, or the hints to match." },
    server: about("For mcpTool: a key of mcpServers, or *.", text),
    host: about("The call's input must hold a URL on this host.", text),
    path: about("For tool: a glob of the paths that it covers.", text),
    rate: about("For shell: keep the rater as a tripwire.", flag),
    unconfined: about("For shell: run it unconfined.", flag),
  }),
  required: ["type", "matcher", "pattern"],
  dependentSchemas: { server: type("mcpTool"), host: type("tool", "mcpTool"), path: type("tool") },
  allOf: [
    when("type", "mcpTool", { required: ["server"] }),
    when("matcher", "regexp", pattern({ maxLength: 200 })),
    when("matcher", "hint", { allOf: [type("tool", "mcpTool"), pattern(hints)] }, pattern(text)),
  ],
};

const schema = {
  ...object({
    mode: { description: "By default assisted.", enum: MODES },
    rater: about("The model that rates commands; by default the active one.", text),
    raterTimeoutMs: { description: "How long a rating may take.", type: "integer", minimum: 1 },
    acceptUnconfined: about("Runs safe commands where the system cannot confine them.", flag),
    allow: about("What runs unasked. A later file's list replaces an earlier one's.", entries),
    deny: about("What is refused in every mode. The files' lists add up.", entries),
    escalate: about("What always asks. The files' lists add up.", entries),
    mcp: {
      description: "Which hints of MCP servers are believed.",
      ...object({
        defaults: about("For the servers that are not named.", trust),
        servers: { description: "By key.", type: "object", additionalProperties: trust },
      }),
    },
  }),
  description: "Who approves tool calls: a mode, or a mode with rules.",
  type: ["string", "object"],
  if: { type: "object" },
  else: { enum: MODES },
  $defs: { entries: { type: "array", items: entry } },
};
