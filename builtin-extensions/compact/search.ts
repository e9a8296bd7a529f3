// What the recall tool does.
import type { Glrs, LogEntry } from "glrs";

export type Query = { query?: string; message?: number; offset?: number };

/** An answer stays small, or it would fill the room that the fold made. */
const HITS = 8;
const EXCERPT = 400;
const PAGE = 4000;

const SAID = ["user", "assistant", "tool"] as const;

const heading = (entry: LogEntry): string =>
  `[message ${entry.index}, ${entry.tool ?? entry.type}]`;

const wordsOf = ({ text, calls = [] }: LogEntry): string =>
  [text ?? "", ...calls.map((call) => `${call.tool} ${JSON.stringify(call.input)}`)]
    .join("\n")
    .trim();

const page = (entry: LogEntry, offset: number): string => {
  const [text, end] = [wordsOf(entry), offset + PAGE];
  const more = end < text.length ? `\n[${text.length - end} more: go on at offset ${end}]` : "";
  return `${heading(entry)}\n${text.slice(offset, end)}${more}`;
};

/** Shows the words side by side if they stand so, or else the longest, which says the most. */
const excerpt = (entry: LogEntry, words: string[]): string => {
  const text = wordsOf(entry);
  const lower = text.toLowerCase();
  const sought = [words.join(" "), ...[...words].sort((a, b) => b.length - a.length)];
  const at = sought.map((word) => lower.indexOf(word)).find((index) => index >= 0) ?? 0;
  const from = Math.max(0, at - EXCERPT / 4);
  const place = text.length > EXCERPT ? ` from offset ${from} of ${text.length}` : "";
  return `${heading(entry)}${place}\n${place ? text.slice(from, from + EXCERPT) : text}`;
};

export const recall = (
  g: Glrs,
  { query = "", message, offset = 0 }: Query,
  { from, to }: { from: number; to: number },
): string => {
  if (message !== undefined) {
    const [entry] =
      message >= from && message < to ? g.log(SAID, { from: message, to: message + 1 }) : [];
    if (!entry) throw new Error(`no folded message has the number ${message}`);
    return page(entry, offset);
  }
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) throw new Error("give a query, or the number of a message");
  const hits = g
    .log(SAID, { from, to, matching: words })
    .filter(({ tool, calls }) => (tool ?? calls?.[0].tool) !== "recall")
    .reverse();
  if (hits.length === 0) return "No folded message has all of those words. Try fewer.";
  const shown = hits.slice(offset, offset + HITS).map((entry) => excerpt(entry, words));
  const more = hits.length - offset - HITS;
  if (more > 0) shown.push(`[${more} older hits: add words, or go on at offset ${offset + HITS}]`);
  return shown.join("\n\n") || `There are only ${hits.length} hits.`;
};
