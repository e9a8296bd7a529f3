// The decision: a pure function of a call's facts and the rules. The first stage that applies wins.
import { allowing, hiddenBy, matchesText, restricting, show } from "./entries";
import { floorOf, type Hardline } from "./floor";
import { destroysHistory, leaksEnvironment, setsUpGit, usesNetwork } from "./hazards";
import { type Part, typed } from "./parts";
import { isDevice, type Site, type Touch } from "./paths";
import { isCosmetic, onlyReads, riskyArguments, searches } from "./readers";
import type { Mode } from "./schema";
import type { Entry, Rule } from "./settings";
import type { Shell, Step, Subject } from "./subject";

export interface Rules {
  mode: Mode;
  allow: Rule[];
  deny: Rule[];
  escalate: Rule[];
  site: Site;
  /** Why the saved refusals could not be read. */
  unreadable?: string;
  /** Why no command can be confined, unless the user accepts that. */
  unconfinable: () => string | undefined;
}

export type Stage =
  | "deny-list"
  | "hardline-floor"
  | "too-large"
  | "escalate-entry"
  | "unreadable-grants"
  | "bypass"
  | "unparseable"
  | "protected-path"
  | "allow-list"
  | "allow-tripwire"
  | "outside-project"
  | "git-history"
  | "read-only"
  | "not-gated"
  | "unrated-rung"
  | "no-confinement"
  | "tool-open-world-floor"
  | "rater";

export interface Decision {
  stage: Stage;
  action: "run" | "refuse" | "ask" | "rate";
  reason: string;
  /** Set if a command is to be confined, unless a person approves it. */
  confined?: boolean;
  /** Set if no grant could settle the next such call. */
  onceOnly?: boolean;
  rule?: Rule;
  hardline?: Hardline;
  /** Why even a rating of safe goes to a person. */
  preflight?: { kind: "open-world" | "unconfined" | "script-env-leak"; reason: string };
}

const ask = (stage: Stage, reason: string): Decision => ({ stage, action: "ask", reason });
const askOnce = (stage: Stage, reason: string): Decision => ({
  ...ask(stage, reason),
  onceOnly: true,
});
const run = (stage: Stage, reason: string): Decision => ({ stage, action: "run", reason });

const isRated = (mode: Mode): boolean => mode === "assisted" || mode === "auto";

export function decide(subject: Subject, rules: Rules): Decision {
  const { shell, touches } = subject;
  const denied = restricting(rules.deny, subject, rules.site);
  if (denied) {
    const reason = `it matches the deny entry ${show(denied.entry)} (${denied.origin})`;
    return { stage: "deny-list", action: "refuse", reason, rule: denied };
  }
  const hardline = floorOf(shell?.steps ?? [], touches, rules.site);
  if (hardline) {
    const reason = `it ${hardline.description}, which no mode or answer allows`;
    return { stage: "hardline-floor", action: "refuse", reason, hardline };
  }
  if (shell?.excess) {
    const reason = `it is too long to judge (${shell.excess}): save it as a script and run that`;
    return { stage: "too-large", action: "refuse", reason };
  }
  const escalated = restricting(rules.escalate, subject, rules.site);
  if (escalated) {
    const reason = `it matches the escalate entry ${show(escalated.entry)} (${escalated.origin})`;
    return { ...askOnce("escalate-entry", reason), rule: escalated };
  }
  if (rules.unreadable) return askOnce("unreadable-grants", rules.unreadable);
  if (rules.mode === "bypass") return run(shell ? "bypass" : "not-gated", "the mode is bypass");
  if (shell?.problem) return askOnce("unparseable", `it cannot be parsed: ${shell.problem}`);
  const guarded = touches.find((touch) => touch.zone === "protected");
  if (guarded)
    return askOnce("protected-path", `it ${verb(guarded)} ${guarded.path}, which is protected`);
  return shell ? decideCommand(subject, shell, rules) : decideTool(subject, rules);
}

const verb = (touch: Touch): string => (touch.writes ? "changes" : "uses");

const isOutside = (touch: Touch): boolean => touch.zone === "outside";

const leaves = (touch: Touch, { broad }: Site): Decision =>
  ask(
    "outside-project",
    `it ${verb(touch)} ${touch.path}, ${broad ? "and the project's root holds your home folder" : "outside the project"}`,
  );

function allowed(rule: Rule): Decision {
  return {
    ...run("allow-list", `it matches the allow entry ${show(rule.entry)} (${rule.origin})`),
    rule,
  };
}

function decideTool(subject: Subject, { mode, allow, site }: Rules): Decision {
  const { kind, hints, touches } = subject;
  const unrated = ask("unrated-rung", `the mode is ${mode}`);
  if (kind === "file") {
    const gated = touches.filter(
      (touch) => isOutside(touch) || (touch.writes && mode === "manual"),
    );
    if (gated.length === 0) return run("not-gated", "it stays within the project");
    const rules = gated.map((touch) => allowing(allow, subject, site, touch));
    const open = gated.filter((_, i) => !rules[i]);
    if (rules[0] && open.length === 0) return allowed(rules[0]);
    const outside = open.find(isOutside);
    return outside ? leaves(outside, site) : unrated;
  }
  if (kind === "other" && (hints.readOnlyHint || isRated(mode))) {
    return run("not-gated", hints.readOnlyHint ? "it only reads" : "you installed this tool");
  }
  const rule = allowing(allow, subject, site);
  if (rule) return allowed(rule);
  if (kind === "host")
    return ask(
      "tool-open-world-floor",
      `it contacts ${subject.hosts[0]}, which you have not named`,
    );
  if (!isRated(mode)) return unrated;
  if (hints.readOnlyHint) return run("not-gated", "you believe that it only reads");
  if (hints.openWorldHint)
    return ask("tool-open-world-floor", "it may change things beyond this machine");
  return { stage: "rater", action: "rate", reason: "it may change things" };
}

function decideCommand(subject: Subject, shell: Shell, rules: Rules): Decision {
  const { mode, site } = rules;
  const hidden = hiddenBy([...rules.deny, ...rules.escalate], "read").length > 0;
  const plain = (step: Step) => isRated(mode) && isPlain(step, site) && !(hidden && searches(step));
  const rest = shell.steps.filter((step) => !plain(step));

  const covered = decideByEntries(subject, shell, rest, rules);
  if (covered) return covered;
  const outside = subject.touches.find(isOutside);
  if (outside) return leaves(outside, site);
  const destroyer = rest.find(destroysHistory);
  if (destroyer)
    return ask("git-history", `"${typed(destroyer)}" discards commits or uncommitted work`);
  if (!isRated(mode)) return ask("unrated-rung", `the mode is ${mode}`);
  if (rest.length === 0)
    return { ...run("read-only", "it only reads the project"), confined: true };
  const why = rules.unconfinable();
  if (why) {
    return ask(
      "no-confinement",
      `this system cannot confine it (${why}), and approvals.acceptUnconfined is not set`,
    );
  }
  const reason = "no entry covers it, and it may do more than read";
  return { stage: "rater", action: "rate", reason, confined: true, preflight: preflight(shell) };
}

function preflight({ steps, wantsUnconfined }: Shell): Decision["preflight"] {
  const client = steps.find(usesNetwork);
  if (client) return { kind: "open-world", reason: `${client.program} needs the network` };
  if (wantsUnconfined) return { kind: "unconfined", reason: "the model asks to run it unconfined" };
  if (steps.some(setsUpGit))
    return { kind: "unconfined", reason: "it writes git's config, which is protected" };
  if (!steps.some(leaksEnvironment)) return undefined;
  return { kind: "script-env-leak", reason: "it hands an environment variable to a script" };
}

/** Whether a command cannot do its work while it is confined. */
export const needsOpening = ({ shell, touches }: Subject): boolean =>
  !!shell &&
  (shell.wantsUnconfined ||
    shell.steps.some(usesNetwork) ||
    shell.steps.some(setsUpGit) ||
    touches.some((it) => it.writes && isOutside(it)));

const writesFile = ({ redirects }: Part): boolean =>
  redirects?.some(({ kind, word }) => kind === "write" && !isDevice(word.text)) ?? false;

/** Whether a step has no effect besides that of its program. */
const isBare = (step: Step): boolean =>
  !writesFile(step) &&
  !step.redirects?.some(({ word }) => word.unknown) &&
  (step.assigns ?? []).every(isCosmetic);

function isPlain(step: Step, site: Site): boolean {
  return (
    !site.broad &&
    step.dirs.length > 0 &&
    isBare(step) &&
    step.touches.every(({ zone, path }) => zone === "project" || isDevice(path)) &&
    (step.transparent || step.words.length === 0 || onlyReads(step, site.root))
  );
}

/** The decision of the allow entries, if they cover every step that needs it. */
function decideByEntries(
  subject: Subject,
  shell: Shell,
  rest: Step[],
  rules: Rules,
): Decision | undefined {
  if (rules.allow.length === 0) return undefined;
  const opening = rest.length > 0 && (needsOpening(subject) || !!rules.unconfinable());
  const entries = rules.allow
    .filter(({ entry }) => entry.type === "shell" && (entry.unconfined || !opening))
    .sort((a, b) => Number(isRateDue(a.entry)) - Number(isRateDue(b.entry)));
  const whole = entries.find(
    ({ entry }) => entry.matcher === "exact" && matchesText(entry, shell.command.trim(), false),
  );

  const found = new Map<Part, Rule>();
  for (const step of whole ? [] : shell.steps) {
    const outer = step.outer && found.get(step.outer);
    const rule = entries.find(({ entry }) => covers(entry, step, entry === outer?.entry));
    if (rule) found.set(step, rule);
    else if (
      rest.includes(step) &&
      !(step.transparent && isBare(step) && !step.touches.some(isOutside))
    )
      return undefined;
  }
  const used = whole ? [whole] : rest.flatMap((step) => found.get(step) ?? []);
  const first = used[0] ?? [...found.values()][0];
  if (!first) return undefined;
  const decision = {
    ...allowed(first),
    confined: used.length === 0 || used.some(({ entry }) => !entry.unconfined),
  };
  const due = isRated(rules.mode) && rest.length > 0 && used.some(({ entry }) => isRateDue(entry));
  return due ? { ...decision, stage: "allow-tripwire", action: "rate" } : decision;
}

const isRateDue = (entry: Entry): boolean => entry.rate ?? entry.matcher !== "exact";

/**
 * Whether an entry covers one step. A wildcard never stands for what changes the step's nature: the
 * pattern has to spell that out. `inherited` says that the entry covers the step's wrapper.
 */
function covers(entry: Entry, step: Step, inherited: boolean): boolean {
  const unknown = step.dirs.length === 0 || step.words.some((word) => word.unknown);
  if (unknown || writesFile(step) || step.redirects?.some(({ word }) => word.unknown)) return false;
  const outside = step.touches.filter(isOutside);
  if (outside.length > 0 && !entry.unconfined) return false;
  const assigned = (step.assigns ?? []).map((assign) => assign.slice(0, assign.indexOf("=") + 1));
  const marks = [
    ...assigned,
    ...riskyArguments(step),
    destroysHistory(step) ?? "",
    inherited ? step.program : "",
  ];
  if (!marks.every((mark) => String(entry.pattern).includes(mark))) return false;
  return inherited || matchesText(entry, typed(step), false);
}
