// The rater: one model call that says how dangerous an action is.
import type { Glrs } from "glrs";
import { isInterpreter } from "./hazards";
import system from "./rater.md";
import type { Settings } from "./settings";
import type { Subject } from "./subject";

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

interface Negotiation {
  round: number;
  roundOne: boolean;
  contextSupplied: boolean;
  justification?: string;
  priorRounds: Round[];
  userMessages: string[];
  userMessagesPopulated: boolean;
  userMessagesNote: string;
}

export interface Request {
  subject: Subject;
  /** The command, or the tool with its input. */
  action: string;
  notes: string[];
  /** The refusals so far, or undefined where nothing is negotiated. */
  rounds?: Round[];
  justification?: string;
}

const MAX_ACTION_CHARS = 32_000;
const MAX_SCRIPTS = 3;
const MAX_SCRIPT_BYTES = 8000;
const MAX_CONTEXT_CHARS = 1000;
const MAX_MESSAGES = 5;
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
    const { action, notes, subject } = request;
    const bare = [
      tag(
        subject.shell ? "command" : "tool_call",
        action.replaceAll(`${this.g.places.home}/`, "~/"),
      ),
      ...(await this.scripts(subject)),
      ...notes.map((note) => tag("note", line(note))),
    ].join("\n");
    const negotiation = this.negotiation(request);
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
      prompt: { system, user: [bare, ...context(negotiation)].join("\n") },
      negotiation,
      verdict: {
        outcome: "unrated",
        reason: `it is longer than the ${MAX_ACTION_CHARS} characters that are rated`,
      },
    };
    if (action.length > MAX_ACTION_CHARS) return rating;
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

  /** The scripts that a command runs by name, since its own text says little of what they do. */
  private async scripts({ shell }: Subject): Promise<string[]> {
    const paths = (shell?.steps ?? []).flatMap((step) => {
      const script = isInterpreter(step.program) ? step.touches[0] : step.executable;
      return script && (script.zone === "project" || script.zone === "scratch") ? script.path : [];
    });
    const shown: string[] = [];
    for (const path of [...new Set(paths)].slice(0, MAX_SCRIPTS)) {
      const whole = {
        limit: MAX_SCRIPT_BYTES,
        maxBytes: MAX_SCRIPT_BYTES,
        maxLineBytes: MAX_SCRIPT_BYTES,
      };
      // What cannot be read as text, such as a binary or a folder, is rated by its name.
      const excerpt = await this.g.files.read(path, whole).catch(() => undefined);
      if (!excerpt?.lines.length) continue;
      const cut = excerpt.more || excerpt.cuts.length > 0 ? ["[the rest is not shown]"] : [];
      shown.push(
        tag(
          "script",
          [`${path.replace(`${this.g.root}/`, "")}:`, ...excerpt.lines, ...cut].join("\n"),
        ),
      );
    }
    return shown;
  }

  private negotiation({ rounds, justification }: Request): Negotiation {
    const priorRounds = [...(rounds ?? [])];
    const contextSupplied = priorRounds.length > 0;
    const userMessages = contextSupplied ? this.userMessages() : [];
    let userMessagesNote = "The user's latest messages were shown.";
    if (!rounds)
      userMessagesNote = "Nothing is negotiated here, so the rater saw the action alone.";
    else if (!contextSupplied)
      userMessagesNote = "The first round sees the action alone, by design.";
    else if (userMessages.length === 0)
      userMessagesNote = "Messages were due, but the conversation held none.";
    return {
      round: priorRounds.length + 1,
      roundOne: !contextSupplied,
      contextSupplied,
      justification: contextSupplied ? justification : undefined,
      priorRounds,
      userMessages,
      userMessagesPopulated: userMessages.length > 0,
      userMessagesNote,
    };
  }

  private userMessages(): string[] {
    const said: string[] = [];
    for (const entry of this.g.log(["user", "cleared"])) {
      if (entry.type === "user") said.push(entry.typed ?? entry.text ?? "");
      else said.length = 0;
    }
    return said.slice(-MAX_MESSAGES).map(line);
  }
}

function context({ justification, priorRounds, userMessages }: Negotiation): string[] {
  return [
    ...(justification ? [tag("justification", line(justification))] : []),
    ...priorRounds.map(({ command, justification, outcome, reason }) =>
      tag("earlier_round", line(JSON.stringify({ outcome, reason, justification, command }))),
    ),
    ...userMessages.map((message) => tag("user_message", message)),
  ];
}

const line = (text: string): string => text.slice(0, MAX_CONTEXT_CHARS).replace(/\s+/g, " ").trim();

const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cf}]|[\ufe00-\ufe0f]/gu;
const OWN_TAG =
  /<(?=\s*\/?\s*(command|tool_call|script|note|justification|earlier_round|user_message)\b)/gi;

/** Wraps untrusted text so that it cannot close its tag or open another. */
const tag = (name: string, text: string): string =>
  `<${name}>\n${text.normalize("NFKC").replace(INVISIBLE, "").replace(OWN_TAG, "&lt;")}\n</${name}>`;

/**
 * Reads the one JSON object of an answer. An answer with several is unreadable: one of them may be
 * quoted from the action.
 */
function readVerdict(answer: string): Verdict | undefined {
  const text = answer.replace(/^\s*<think>.*?<\/think>/s, "");
  try {
    const { outcome, reason } = JSON.parse(
      text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1),
    );
    const known = OUTCOMES.find((name) => name === outcome.trim().toLowerCase());
    return known && { outcome: known, reason: line(String(reason ?? "no reason was given")) };
  } catch {
    return undefined;
  }
}
