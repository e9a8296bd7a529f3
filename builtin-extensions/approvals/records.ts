// What the log keeps of each decision, for a bug report.
import type { Decision, Stage } from "./decide";
import { show } from "./entries";
import type { Hardline } from "./floor";
import type { Judged } from "./gate";
import type { Rating } from "./rater";
import type { Mode } from "./schema";
import type { Shell } from "./subject";

export interface Budget {
  consecutiveRejections: number;
  rejectionsSinceHuman: number;
  maxConsecutive: number;
  maxBeforeHuman: number;
}

export interface CallRecord {
  at: string;
  tool: string;
  command?: string;
  rung: Mode;
  stage: Stage;
  reason: string;
  /** `escalate` means that a person was needed and there was none. */
  action: "approve" | "reject" | "halt" | "error" | "escalate";
  confined?: boolean;
  scope?: "once" | "session" | "always";
  humanAnswer?: "approve" | "reject" | "no-human";
  error?: string;
  ruleMatch?: { action: string; entry: string; rate?: boolean };
  hardline?: Hardline;
  preflight?: Decision["preflight"] & { rewroteRating: boolean };
  parserUnresolved?: { mechanism: string; mechanisms: string[]; notes: string[] };
  /** As it stood when the call arrived. */
  budget: Budget;
  rating?: Rating;
}

const LISTS: Partial<Record<Stage, string>> = {
  "deny-list": "deny",
  "escalate-entry": "escalate",
};

/** A call counts as rejected until the gate says otherwise. */
export function recordOf({ subject, decision }: Judged, mode: Mode, budget: Budget): CallRecord {
  const { stage, reason, rule, hardline, preflight } = decision;
  return {
    at: new Date().toISOString(),
    tool: subject.tool,
    command: subject.shell?.command,
    rung: mode,
    stage,
    reason,
    action: "reject",
    ruleMatch: rule && {
      action: LISTS[stage] ?? "allow",
      entry: show(rule.entry),
      rate: stage === "allow-tripwire" || undefined,
    },
    hardline,
    preflight: preflight && { ...preflight, rewroteRating: false },
    parserUnresolved: subject.shell && unresolved(subject.shell),
    budget: { ...budget },
  };
}

/** What only running a command would tell. */
function unresolved({ problem, steps }: Shell): CallRecord["parserUnresolved"] {
  if (problem) return { mechanism: "unparseable", mechanisms: ["unparseable"], notes: [problem] };
  const unknown = steps.flatMap((step) => step.words.filter((word) => word.unknown));
  if (unknown.length === 0) return undefined;
  const notes = unknown
    .slice(0, 5)
    .map(({ text }) => `only running it would tell what ${text.slice(0, 80)} stands for`);
  return { mechanism: "substitution", mechanisms: ["substitution"], notes };
}
