// The gate holds the rules in force, and lets a call pass or not as the decision says.
import type { Glrs } from "glrs";
import { Bounds, type Passed } from "./bounds";
import { type Decision, decide } from "./decide";
import { hiddenBy, show } from "./entries";
import { type Granted, Grants, worsened } from "./grants";
import type { Hearing } from "./hearing";
import { type Site, survey } from "./paths";
import { type Budget, type CallRecord, recordOf } from "./records";
import { believed, DECISION, modeOf, type Rule, type Settings } from "./settings";
import { type Call, describe, type Subject } from "./subject";

/** The payload of `approvals:host`, by which a tool asks before it contacts a host. */
export interface HostRequest {
  tool: string;
  url: string;
  /** Set if the user named the host, so that only deny and escalate entries apply. */
  named?: boolean;
  /** Why the tool asks, if not because the host is unnamed. */
  reason?: string;
  signal?: AbortSignal;
  /** Gets the reason for a refusal, or undefined. */
  reply: (refusal: Promise<string | undefined>) => void;
}

export interface Judged {
  call: Call;
  subject: Subject;
  decision: Decision;
}

export class Gate {
  readonly grants: Grants;
  /** The refusals that a negotiation has met, against the two limits that end it. */
  readonly budget: Budget = {
    consecutiveRejections: 0,
    rejectionsSinceHuman: 0,
    maxConsecutive: 3,
    maxBeforeHuman: 9,
  };
  readonly site: Site;
  private readonly bounds: Bounds;
  private loading?: Promise<void>;
  private hearing?: Hearing;

  constructor(
    private readonly g: Glrs,
    readonly settings: Settings,
  ) {
    this.grants = new Grants(g);
    this.site = survey(g);
    this.bounds = new Bounds(g, this);
  }

  /** Each turn reads the grants afresh, as another glrs may have saved some. */
  beginTurn(): void {
    this.loading = undefined;
    this.personInvolved();
  }

  personInvolved(): void {
    this.budget.consecutiveRejections = 0;
    this.budget.rejectionsSinceHuman = 0;
  }

  ready(): Promise<void> {
    this.loading ??= this.grants.load();
    return this.loading;
  }

  async guard(call: Call, signal: AbortSignal): Promise<string | Passed> {
    if (call.meta?.forwards === true) return undefined;
    await this.ready();
    return this.settle(this.judge(call), signal);
  }

  async host({ tool, url, named, reason, signal }: HostRequest): Promise<string | undefined> {
    await this.ready();
    const judged = this.judge(
      { name: tool, input: { url }, access: "read" },
      named ? undefined : "host",
    );
    if (reason && judged.decision.stage === "tool-open-world-floor")
      judged.decision.reason = reason;
    const answer = await this.settle(judged, signal ?? new AbortController().signal);
    return typeof answer === "string" ? answer : undefined;
  }

  /** Decides a call, and acts on nothing. */
  judge(call: Call, kind?: Subject["kind"]): Judged {
    const { g, settings, site, grants } = this;
    const mode = modeOf(settings);
    const deny = settings.deny.concat(grants.deny);
    const { allow, escalate } = settings;
    const subject = describe(call, {
      site,
      parse: (text, cwd) => g.shell.parse(text, { cwd }),
      believed: (server) => believed(settings, server),
      paths: mode !== "bypass" || deny.concat(escalate).some(({ entry }) => entry.path),
    });
    subject.kind = kind ?? subject.kind;
    const decision = decide(subject, {
      mode,
      allow: allow.concat(grants.allow),
      deny,
      escalate,
      site,
      unreadable: grants.unreadable,
      unconfinable: () => this.unconfinable(),
    });
    return { call, subject, decision };
  }

  unconfinable(): string | undefined {
    if (this.settings.acceptUnconfined) return undefined;
    const { tier, why } = this.g.shell.confinement();
    return tier === "none" ? why || "the cause is unknown" : undefined;
  }

  private async settle(judged: Judged, signal: AbortSignal): Promise<string | Passed> {
    const { call, subject, decision } = judged;
    const again = () => this.settle(this.judge(call, subject.kind), signal);
    if (decision.stage === "allow-list" && subject.mcp && (await this.withdraws(judged)))
      return again();
    if (decision.action === "ask" || decision.action === "rate") {
      const { Hearing } = await import("./hearing");
      this.hearing ??= new Hearing(this.g, this);
      // The answer to an open question may settle this call too.
      if (this.hearing.open) return this.hearing.open.then(again, again);
    }

    const record = recordOf(judged, modeOf(this.settings), this.budget);
    try {
      return await this.act(judged, record, signal);
    } catch (error) {
      Object.assign(record, { action: "error", error: String(error) });
      throw error;
    } finally {
      const plainRead =
        decision.stage === "not-gated" && subject.kind === "file" && subject.hints.readOnlyHint;
      if (!plainRead && this.g.mode !== "cli") this.g.appendEntry(DECISION, record);
    }
  }

  private async act(
    judged: Judged,
    record: CallRecord,
    signal: AbortSignal,
  ): Promise<string | Passed> {
    const { subject, decision } = judged;
    if (decision.action === "refuse")
      return `Refused: ${decision.reason}. Do not try to get around this.`;
    if (decision.action !== "run") {
      const refusal = await (this.hearing as Hearing).hear(judged, record, signal);
      if (refusal !== undefined) return refusal;
    }
    record.action = "approve";
    if (decision.stage !== "not-gated") this.budget.consecutiveRejections = 0;
    record.confined =
      subject.shell && decision.confined === true && record.humanAnswer !== "approve";
    return this.bounds.of(judged, record.confined === true);
  }

  /** Lifts the grant of a tool that has come to read as more dangerous. */
  private async withdraws({ subject, decision }: Judged): Promise<boolean> {
    const grant = decision.rule as Granted;
    const hint = grant.annotations && worsened(grant.annotations, subject.hints);
    if (!hint) return false;
    await this.grants.lift("allow", grant);
    this.g.print(
      `Withdrew the approval of ${show(grant.entry)}: its ${hint} has changed for the worse.`,
      "warning",
    );
    return true;
  }

  /** The globs that a tool has to leave out, apart from those of a rule that a person has just waived. */
  hidden(tool: string, waived?: Rule): string[] {
    const rules = [...this.settings.deny, ...this.grants.deny, ...this.settings.escalate];
    return hiddenBy(
      rules.filter((rule) => rule !== waived),
      tool,
    );
  }
}
