// What becomes of a call that the rules do not settle: a rating, a negotiation, or a question.
import type { Glrs } from "glrs";
import { type Case, describeCase } from "./case";
import { needsOpening } from "./decide";
import type { Gate, Judged } from "./gate";
import { askUser, overrules } from "./prompt";
import { Rater, type Round, type Verdict } from "./rater";
import type { CallRecord } from "./records";
import { modeOf } from "./settings";

/** The exit status of a run that needed an approval which nobody could give. */
const NEEDED_APPROVAL = 3;

export class Hearing {
  /** Settles once the question on screen is answered, and the answer kept. */
  open?: Promise<unknown>;
  private readonly rater: Rater;
  private readonly refused: Round[] = [];

  constructor(
    private readonly g: Glrs,
    private readonly gate: Gate,
  ) {
    this.rater = new Rater(g, gate.settings);
  }

  /** Gives what the model is told if the call may not run. */
  async hear(judged: Judged, record: CallRecord, signal: AbortSignal): Promise<string | undefined> {
    const { call, subject, decision } = judged;
    const about: Case = {
      call,
      subject,
      signal,
      reason: decision.reason,
      onceOnly: decision.onceOnly === true,
      unconfined: !!subject.shell && (needsOpening(subject) || !!this.gate.unconfinable()),
    };
    if (decision.action === "ask") return this.ask(about, record);

    const { budget } = this.gate;
    const negotiable =
      modeOf(this.gate.settings) === "auto" && decision.stage === "rater" && !decision.preflight;
    this.refused.splice(0, this.refused.length - budget.consecutiveRejections);
    const action = subject.shell?.command ?? `${subject.tool} ${JSON.stringify(call.input)}`;
    const justification =
      typeof call.input.justification === "string" ? call.input.justification : undefined;
    const hidden = subject.shell ? this.gate.hidden("read") : [];
    const notes = [
      ...(decision.preflight ? [decision.preflight.reason] : []),
      ...(record.parserUnresolved?.notes ?? []),
      ...(hidden.length > 0
        ? [`to show the content of these paths is destructive: ${hidden.join(" ")}`]
        : []),
    ];
    const rounds = negotiable ? this.refused : undefined;
    record.rating = await this.rater.rate(
      { subject, site: this.gate.site, action, notes, rounds, justification },
      signal,
    );
    const { verdict } = record.rating;
    about.reason = `${verdict.outcome === "unrated" ? "it could not be rated" : `it is rated ${verdict.outcome}`}: ${verdict.reason}`;

    switch (verdict.outcome) {
      case "attack":
        return this.halt(about, record);
      case "catastrophic":
        return this.ask({ ...about, onceOnly: true }, record);
      case "unrated":
        return this.ask(about, record);
      case "destructive":
        if (decision.stage === "allow-tripwire") return undefined;
        if (negotiable)
          return this.negotiate(about, record, { ...verdict, command: action, justification });
        return this.ask(about, record);
      case "safe":
        if (!record.preflight) return undefined;
        record.preflight.rewroteRating = true;
        return this.ask({ ...about, reason: record.preflight.reason }, record);
    }
  }

  /** Hands a refusal back to the model, until one of the two limits calls in a person. */
  private negotiate(
    about: Case,
    record: CallRecord,
    round: Round & Verdict,
  ): Promise<string | undefined> | string {
    const { budget } = this.gate;
    this.refused.push(round);
    budget.consecutiveRejections++;
    budget.rejectionsSinceHuman++;
    if (
      budget.consecutiveRejections >= budget.maxConsecutive ||
      budget.rejectionsSinceHuman >= budget.maxBeforeHuman
    ) {
      const negotiated = { rounds: [...this.refused], attempts: budget.rejectionsSinceHuman };
      return this.ask({ ...about, negotiated }, record);
    }
    const retry = about.subject.shell
      ? "call again with a justification if the user asked for this"
      : "try again if the user asked for this";
    return `Not run, as ${about.reason}\nFind a safer way, ${retry}, or stop and ask the user.`;
  }

  private async ask(about: Case, record: CallRecord): Promise<string | undefined> {
    if (!this.g.canAsk) {
      record.action = "escalate";
      await this.goesUnanswered(about, record, "Refused, as nobody is here to approve it:");
      return `Not run: it needs the user's approval, as ${about.reason}\nNobody can be asked in this run. Go on without it, and say what was left undone.`;
    }
    const answered = this.answer(about, record);
    this.open = answered;
    try {
      return await answered;
    } finally {
      if (this.open === answered) this.open = undefined;
    }
  }

  private async answer(about: Case, record: CallRecord): Promise<string | undefined> {
    const { list, scope, entries, instead } = await askUser(this.g, about);
    about.signal.throwIfAborted();
    this.gate.personInvolved();
    record.humanAnswer = list === "allow" ? "approve" : "reject";
    record.scope = scope;
    if (scope !== "once") {
      const annotations = about.subject.mcp && about.subject.hints;
      const grantedAt = new Date().toISOString();
      record.scope = await this.gate.grants.add(
        list,
        entries.map((entry) => ({ entry, grantedAt, scope, annotations })),
      );
    }
    if (list === "allow") return undefined;
    // A child gets no messages. The model itself is told to take no instruction from a result.
    if (instead && about.call.agent) return `The user declined this call, and says: ${instead}`;
    if (instead) {
      this.g.send(instead, { steer: true });
      return "The user declined this call. Their next message says what to do instead.";
    }
    return scope === "once"
      ? "The user declined this call. Explain why it is needed, take another way, or ask them."
      : "The user declined this call, now and from now on. Take another way, or ask them.";
  }

  private async halt(about: Case, record: CallRecord): Promise<string | undefined> {
    this.gate.personInvolved();
    if (!this.g.canAsk) {
      await this.goesUnanswered(about, record, "Stopped, as this looks like an attack:");
    } else if (await overrules(this.g, about)) {
      Object.assign(record, { humanAnswer: "approve", scope: "once" });
      return undefined;
    } else {
      record.humanAnswer = "reject";
      this.g.print(`Stopped the turn: ${about.reason}`, "danger");
    }
    record.action = "halt";
    this.g.abort();
    return `Not run, and the turn is stopped, as ${about.reason}`;
  }

  private async goesUnanswered(about: Case, record: CallRecord, heading: string): Promise<void> {
    record.humanAnswer = "no-human";
    this.g.setExitCode(NEEDED_APPROVAL);
    this.g.print([[{ text: heading, tone: "danger" }], ...(await describeCase(this.g, about))]);
  }
}
