// Reads the `approvals` key of the config, and keeps what /approvals has changed.
import type { Glrs } from "glrs";
import { type Hint, type Hints, type Mode, schema } from "./schema";

/** The type of the log entries that hold decisions. */
export const DECISION = "approvals.decision";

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
