// The rater: one model call that says how dangerous an action is.
import type { Glrs } from "glrs";
import { context, evidence, line, type Negotiation, negotiationOf, type Request } from "./evidence";
import system from "./rater.md";
import type { Settings } from "./settings";

const OUTCOMES = ["safe", "destructive", "catastrophic", "attack"] as const;

/** `unrated` stands for a rating that failed. */
export interface Verdict {
  outcome: (typeof OUTCOMES)[number] | "unrated";
  reason: string;
}

/** A refused attempt of a negotiation. */
export interface Round extends Verdict {
  command: string;
  justification?: string;
}

export interface Rating {
  at: string;
  durationMs: number;
  model: string;
  timeoutMs: number;
  negotiable: boolean;
  prompt: { system: string; user: string };
  negotiation: Negotiation;
  rawResponse?: string;
  verdict: Verdict;
  failClosed?: "timeout" | "unparseable" | "threw" | "no-model";
  /** Set if this is an earlier rating of the same action, used again. */
  reused?: boolean;
}

const MAX_ACTION_CHARS = 32_000;
const MAX_REMEMBERED = 500;
/** How many failures in a row earn a notice. */
const FAILURES = 3;

export class Rater {
  /** First-round ratings, by what the rater was shown. */
  private readonly remembered = new Map<string, Rating>();
  private failures = 0;

  constructor(
    private readonly g: Glrs,
    private readonly settings: Settings,
  ) {}

  async rate(request: Request, signal: AbortSignal): Promise<Rating> {
    const bare = await evidence(this.g, request);
    const negotiation = negotiationOf(this.g, request);
    const earlier = this.remembered.get(bare);
    // Context can move only a destructive verdict.
    if (earlier && !(negotiation.contextSupplied && earlier.verdict.outcome === "destructive")) {
      return { ...earlier, reused: true };
    }
    const rating: Rating = {
      at: new Date().toISOString(),
      durationMs: 0,
      model: this.settings.rater ?? this.g.model()?.label ?? "",
      timeoutMs: this.settings.raterTimeoutMs,
      negotiable: request.rounds !== undefined,
      prompt: { system, user: [bare, ...context(this.g, negotiation)].join("\n") },
      negotiation,
      verdict: {
        outcome: "unrated",
        reason: `it is longer than the ${MAX_ACTION_CHARS} characters that are rated`,
      },
    };
    if (request.action.length > MAX_ACTION_CHARS) return rating;
    await this.consult(rating, signal);
    if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
    if (!rating.failClosed && !negotiation.contextSupplied) this.remembered.set(bare, rating);
    return rating;
  }

  /** Fills in the rating from the model's answer. */
  private async consult(rating: Rating, signal: AbortSignal): Promise<void> {
    const { model, timeoutMs, prompt } = rating;
    const fail = (kind: Rating["failClosed"], reason: string): void => {
      rating.failClosed = kind;
      rating.verdict = { outcome: "unrated", reason };
      if (kind === "timeout") this.g.print(`The rater ${model} gave ${reason}.`, "warning");
      if (++this.failures !== FAILURES) return;
      this.g.print(
        `The rater ${model} has failed ${FAILURES} times in a row. Name another in approvals.rater.`,
        "warning",
      );
    };
    if (!model) return fail("no-model", "no model is set");
    const [start, limit] = [Date.now(), new AbortController()];
    const timer = setTimeout(() => limit.abort(), timeoutMs);
    try {
      const { text } = await this.g.complete({
        model: this.settings.rater,
        system: prompt.system,
        prompt: prompt.user,
        signal: AbortSignal.any([signal, limit.signal]),
      });
      rating.rawResponse = text;
      const verdict = readVerdict(text);
      if (!verdict) return fail("unparseable", "the rater's answer could not be read");
      rating.verdict = verdict;
      this.failures = 0;
    } catch (error) {
      signal.throwIfAborted();
      if (limit.signal.aborted) fail("timeout", `no answer within ${timeoutMs} ms`);
      else fail("threw", line((error as Error).message));
    } finally {
      clearTimeout(timer);
      rating.durationMs = Date.now() - start;
    }
  }
}

/**
 * Reads the one JSON object of an answer. One with several objects or outcomes is unreadable, and so
 * is a `safe` with any words around it: that may be quoted from the action.
 */
export function readVerdict(answer: string): Verdict | undefined {
  const text = answer.replace(/^\s*<think>.*?<\/think>/s, "");
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}") + 1];
  const [object, around] = [text.slice(start, end), text.slice(0, start) + text.slice(end)];
  try {
    const { outcome, reason } = JSON.parse(object);
    const strings: string[] = object.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
    if (strings.filter((it) => /^outcome$/i.test(JSON.parse(it))).length > 1) return undefined;
    const known = OUTCOMES.find((name) => name === outcome.trim().toLowerCase());
    if (known === "safe" && !/^[\s`]*(json)?[\s`]*$/i.test(around)) return undefined;
    return known && { outcome: known, reason: line(String(reason ?? "no reason was given")) };
  } catch {
    return undefined;
  }
}
