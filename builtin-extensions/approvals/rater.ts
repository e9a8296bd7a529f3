// The rater: one model call that says how dangerous an action is.
import type { Glrs } from "glrs";
import { isInterpreter } from "./hazards";
import { type Site, touchArgument } from "./paths";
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
  site: Site;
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
    const { action, notes, subject, site } = request;
    const bare = [
      tag(
        this.g,
        subject.shell ? "command" : "tool_call",
        action.replaceAll(`${this.g.places.home}/`, "~/"),
      ),
      ...(await this.scripts(subject, site)),
      ...notes.map((note) => tag(this.g, "note", line(note))),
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
      prompt: { system, user: [bare, ...context(this.g, negotiation)].join("\n") },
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
  private async scripts({ shell }: Subject, site: Site): Promise<string[]> {
    const paths = (shell?.steps ?? []).flatMap(({ program, args, words, dirs }) => {
      const named = isInterpreter(program)
        ? args.find((arg) => arg[0] !== "-")
        : program && words[0].text !== program && words[0].text;
      if (!named || dirs.length === 0) return [];
      const { path, zone } = touchArgument(site, dirs[0], named, false);
      // `source .env` must not send the project's secrets to a model.
      return (zone === "project" || zone === "scratch") && !/\.env[^/]*$/i.test(path) ? path : [];
    });
    const shown: string[] = [];
    for (const path of [...new Set(paths)].slice(0, MAX_SCRIPTS)) {
      const part = { maxBytes: MAX_SCRIPT_BYTES, judged: [path] };
      // What cannot be read as text, such as a binary or a folder, is rated by its name.
      const excerpt = await this.g.files.read(path, part).catch(() => undefined);
      if (!excerpt?.lines.length) continue;
      // A shell ends no line at a CR, so a # after one opens no comment.
      const script = excerpt.lines.join(excerpt.ending);
      const cut = excerpt.more || excerpt.cuts.length > 0 ? ["[the rest is not shown]"] : [];
      shown.push(
        tag(
          this.g,
          "script",
          [`${path.replace(`${this.g.root}/`, "")}:`, script, ...cut].join("\n"),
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

function context(g: Glrs, { justification, priorRounds, userMessages }: Negotiation): string[] {
  return [
    ...(justification ? [tag(g, "justification", line(justification))] : []),
    ...priorRounds.map(({ command, justification, outcome, reason }) =>
      tag(g, "earlier_round", line(JSON.stringify({ outcome, reason, justification, command }))),
    ),
    ...userMessages.map((message) => tag(g, "user_message", message)),
  ];
}

const line = (text: string): string => text.slice(0, MAX_CONTEXT_CHARS).replace(/\s+/g, " ").trim();

const OWN_TAG =
  /^\s*\/?\s*(command|tool_call|script|note|justification|earlier_round|user_message)\b/i;

/**
 * Wraps untrusted text so that it cannot close its tag or open another, even with look-alike
 * characters. The rest is not normalised, since a look-alike of a quote is no quote to bash.
 */
function tag(g: Glrs, name: string, untrusted: string): string {
  const text = g.reveal(untrusted);
  const defused = text.replace(/[<＜﹤]/g, (bracket, at: number) =>
    OWN_TAG.test(text.slice(at + 1, at + 200).normalize("NFKC")) ? "&lt;" : bracket,
  );
  return `<${name}>\n${defused}\n</${name}>`;
}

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
