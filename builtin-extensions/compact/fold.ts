// The three reasons to fold, and what the user is told of each.
import type { ContextSize, Glrs, ModelMessage, PendingCompaction } from "glrs";
import { chooseCut, KEEP, shrink } from "./cut";
import type { Limits } from "./limits";
import { writeSummary } from "./summary";
import { textOf } from "./text";

/** How many folds in a row may fail to help before a turn goes on without. */
const ATTEMPTS = 2;
/** The kept messages get at least this many tokens of a window that has them. */
const LEAST_TAIL = 2000;
/** How `g.compact` words an interrupt, of which the user needs no notice. */
const INTERRUPTED = "it was interrupted";

type Cause = "manual" | "threshold" | "context_overflow";
type Extent = { messages: number; characters: number };
type Facts = { summaryText: string; before: Extent; after: Extent };
type Fold = Facts & { removedCount: number; keptCount: number };

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;
const folded = ({ removedCount: n }: Fold): string =>
  `${count(n, "earlier message")} ${n === 1 ? "was" : "were"} folded into a summary`;
const characters = (messages: readonly ModelMessage[]): number =>
  messages.reduce((sum, message) => sum + textOf(message).length, 0);

export class Folder {
  /** Preventive folds that have not been seen to help. */
  private strikes = 0;
  private lastFoldWorked = false;
  /** The size of the request that is being recovered from. The window is less than that. */
  private refused = Number.POSITIVE_INFINITY;
  /** What `summarise` last made, or why it made nothing. */
  private made?: Facts | Error;

  constructor(
    private readonly g: Glrs,
    private readonly limits: Limits,
  ) {}

  async onRequest(focus: string): Promise<void> {
    const fold = await this.fold(false, focus || undefined);
    if (fold instanceof Error) throw new Error(`${fold.message}; nothing has changed`);
    if (!fold) this.g.print("There is nothing to fold yet: the latest messages always stay.");
    else this.announce("manual", fold, `${folded(fold)}; ${fold.keptCount} kept word for word.`);
  }

  relax(): void {
    this.strikes = 0;
  }

  /** Folds ahead of a request that is over the threshold. The request is sent whatever comes of it. */
  async prevent(
    { step, tokens }: ContextSize & { step: number },
    threshold: number,
  ): Promise<void> {
    if (this.lastFoldWorked && (this.g.usage().tokens ?? 0) <= threshold) this.relax();
    if (step === 1) this.strikes = Math.min(this.strikes, ATTEMPTS - 1);
    this.lastFoldWorked = false;
    if (this.strikes === ATTEMPTS) {
      this.g.notice(
        `Compaction is not bringing the context under ${threshold} tokens, so it rests until the ` +
          "next turn or an overflow. /autocompact raises the threshold, and /clear starts afresh.",
      );
    }
    if (this.strikes++ >= ATTEMPTS) return;

    const fold = await this.fold(false);
    if (fold instanceof Error) this.report(fold);
    else if (!fold) this.strikes--;
    else {
      this.lastFoldWorked = true;
      const window = this.limits.window();
      const within = window ? ` for a window of ${window.value}` : "";
      this.announce(
        "threshold",
        fold,
        `The context reached about ${tokens} tokens, over the compaction threshold of ` +
          `${threshold}${within}: ${folded(fold)}; ${fold.keptCount} kept word for word.`,
      );
    }
  }

  /** Folds after a refusal, and says whether the request is worth sending again. */
  async recover({ tokens, window }: ContextSize): Promise<boolean> {
    if (window && window !== this.g.model()?.context) this.limits.learn(window);
    this.refused = tokens;
    const fold = await this.fold(true);
    this.refused = Number.POSITIVE_INFINITY;
    if (fold instanceof Error) this.report(fold);
    else if (!fold) this.g.notice("The context overflowed, and there is nothing older to fold.");
    else {
      const change = `${fold.before.messages}→${fold.after.messages} messages`;
      const text = `The context overflowed: ${folded(fold)} (${change}). Retrying.`;
      this.announce("context_overflow", fold, text);
      return true;
    }
    return false;
  }

  /** Answers `session_before_compact`, whoever asked for the fold. */
  async summarise(
    pending: PendingCompaction,
  ): Promise<{ summary: string; shrink: Record<string, string> }> {
    const { messages, kept } = pending;
    try {
      const urgent = Number.isFinite(this.refused);
      const bounds = { window: this.window(), room: this.tail(), urgent };
      const summary = await writeSummary(this.g, pending, bounds);
      const { texts, saved } = shrink(kept, this.tail());
      const rest = characters(kept);
      this.made = {
        summaryText: summary,
        before: {
          messages: messages.length + kept.length,
          characters: characters(messages) + rest,
        },
        after: { messages: kept.length + 1, characters: summary.length + rest - saved },
      };
      return { summary, shrink: texts };
    } catch (error) {
      this.made = new Error(pending.signal.aborted ? INTERRUPTED : (error as Error).message);
      throw error;
    }
  }

  private window(): number {
    return Math.min(this.limits.window()?.value ?? Number.POSITIVE_INFINITY, this.refused);
  }

  /** The tokens that the kept messages may take. They must leave room under the threshold too. */
  private tail(): number {
    const half = (this.limits.threshold() || Number.POSITIVE_INFINITY) / 2;
    return Math.min(this.window() / 4, Math.max(half, LEAST_TAIL));
  }

  /** Gives nothing if there is nothing to fold. */
  private async fold(forced: boolean, instruction?: string): Promise<Fold | Error | undefined> {
    this.made = undefined;
    const result = await this.g.compact({
      instruction,
      cut: (messages) => chooseCut(messages, this.tail(), forced),
    });
    const made = this.made as Facts | Error | undefined;
    if (result.outcome === "too-short") return undefined;
    if (made instanceof Error) return made;
    if (result.outcome === "failed") return new Error(result.error);
    if (result.outcome === "busy" || !made) return new Error("the conversation is busy");
    return { ...made, removedCount: result.dropped, keptCount: result.kept };
  }

  private report({ message }: Error): void {
    if (message !== INTERRUPTED)
      this.g.notice(`Compaction failed, and changed nothing: ${message}`);
  }

  private announce(cause: Cause, fold: Fold, text: string): void {
    const tone = cause === "context_overflow" ? "warn" : "info";
    this.g.notice(text, {
      type: "context_compacted",
      data: {
        cause,
        compaction: { changed: true, keepRecent: KEEP, ...fold },
        notice: { title: "Context compacted", lines: [text], tone },
      },
    });
  }
}
