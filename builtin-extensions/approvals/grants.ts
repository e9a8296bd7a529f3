// The answers that the user asked to keep. Those for a conversation are entries in its log, and
// those for good are in a file outside the project, where the agent cannot write.
import type { Glrs } from "glrs";
import { replace } from "./replace";
import type { Hints } from "./schema";
import type { Entry, Rule } from "./settings";

export type List = "allow" | "deny";
export type Scope = "session" | "always";

export interface Grant {
  entry: Entry;
  grantedAt: string;
  scope: Scope;
  /** What an MCP tool was believed to be when it was allowed. */
  annotations?: Hints;
}

export type Granted = Rule & Grant;
type Lists = Record<List, Grant[]>;

/** An entry in the log. */
interface Change {
  list: List;
  grant: Grant;
  lifted?: boolean;
}

const ENTRY_TYPE = "approvals.grant";
const VERSION = 1;
const MAX_BYTES = 4 << 20;
const ORIGINS = { session: "for this conversation", always: "saved for this project" };

export class Grants {
  readonly file: string;
  /** Why the file is not in force. */
  unreadable?: string;
  /** The saved grants, then the conversation's. */
  allow: Granted[] = [];
  deny: Granted[] = [];

  constructor(private readonly g: Glrs) {
    this.file = `${g.places.data}/approvals/${g.root.replace(/^\/|:/g, "")}/grants.json`;
  }

  async load(): Promise<void> {
    const held: Lists = { allow: [], deny: [] };
    for (const change of this.g.mode === "cli" ? [] : this.g.entries(ENTRY_TYPE))
      apply(held, change as Change);
    const saved = await this.read();
    const rules = (list: List) =>
      [...saved[list], ...held[list]].map((grant) => ({ ...grant, origin: ORIGINS[grant.scope] }));
    this.allow = rules("allow");
    this.deny = rules("deny");
  }

  /** Keeps grants, and gives the scope that they got: one that cannot be saved lasts for the conversation. */
  async add(list: List, grants: Grant[]): Promise<Scope> {
    let scope = grants[0].scope;
    const changes = () => grants.map((grant) => ({ list, grant: { ...grant, scope } }));
    try {
      await this.change(changes());
    } catch (error) {
      scope = "session";
      this.g.print(
        `${(error as Error).message}. The answer holds for this conversation only.`,
        "warning",
      );
      await this.change(changes());
    }
    return scope;
  }

  lift(list: List, grant: Grant): Promise<void> {
    return this.change([{ list, grant, lifted: true }]);
  }

  private async change(changes: Change[]): Promise<void> {
    if (changes[0].grant.scope === "session") {
      for (const change of changes) this.g.appendEntry(ENTRY_TYPE, change);
    } else {
      await replace(this.file, async () => {
        // Another glrs may have saved something since this one last looked.
        const saved = await this.read();
        if (this.unreadable) throw new Error(this.unreadable);
        for (const change of changes) apply(saved, change);
        return `${JSON.stringify({ version: VERSION, ...saved }, null, 2)}\n`;
      });
    }
    await this.load();
  }

  private async read(): Promise<Lists> {
    this.unreadable = undefined;
    try {
      const { lines } = await this.g.files.read(this.file, { maxBytes: MAX_BYTES });
      const { version, allow, deny } = JSON.parse(lines.join("\n"));
      if (version !== VERSION) throw new Error(`its version is not ${VERSION}`);
      if (![allow, deny].every((list) => Array.isArray(list) && list.every(isSaved))) {
        throw new Error("it is not a list of exact entries");
      }
      return { allow, deny };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT")
        this.unreadable = `the saved answers in ${this.file} cannot be read (${message}); mend or remove the file`;
      return { allow: [], deny: [] };
    }
  }
}

function isSaved(grant: Partial<Grant> | null): boolean {
  const entry = grant?.entry;
  const texts = [entry?.type, entry?.pattern, entry?.host ?? "", entry?.path ?? ""];
  return (
    grant?.scope === "always" &&
    entry?.matcher === "exact" &&
    texts.every((it) => typeof it === "string")
  );
}

function apply(lists: Lists, { list, grant, lifted }: Change): void {
  const entry = JSON.stringify(grant.entry);
  lists[list] = lists[list].filter((other) => JSON.stringify(other.entry) !== entry);
  if (!lifted) lists[list].push(grant);
}

/** The hint by which a tool now reads as more dangerous than when it was allowed. */
export function worsened(then: Hints, now: Hints): string | undefined {
  if (then.readOnlyHint && !now.readOnlyHint) return "readOnlyHint";
  return (["destructiveHint", "openWorldHint"] as const).find((hint) => now[hint] && !then[hint]);
}
