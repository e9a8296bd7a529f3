// What stays word for word.
import type { ModelMessage, SizedMessage } from "glrs";
import { abridge, textOf, tokensIn } from "./text";

export const KEEP = 6;
/** However many results share the room, each gets this many tokens. */
const LEAST_RESULT = 60;
/** How much of its share an abridged result fills, as output is often denser than the guess. */
const SHRUNK = 0.6;
const IMAGE = 1000;

/**
 * Returns how many messages to fold: all but the last KEEP, and more while those take over `room`
 * tokens. It cuts only between rounds. The last round stays if shrinking its results can make it
 * fit, and so does a last message of the user's. `forced` finds a cut wherever there is one.
 */
export const chooseCut = (messages: SizedMessage[], room: number, forced: boolean): number => {
  const sum = (some: SizedMessage[]) => some.reduce((total, { tokens }) => total + tokens, 0);
  const roundOf = (index: number): number =>
    index > 0 && messages[index].role === "tool" ? roundOf(index - 1) : Math.max(index, 0);
  const last = roundOf(messages.length - 1);

  let cut = roundOf(messages.length - KEEP);
  for (let tail = sum(messages.slice(cut)); cut < last; tail -= messages[cut++].tokens) {
    if (tail <= room && messages[cut].role !== "tool") break;
  }
  if (messages[cut]?.role === "assistant" && messages[cut].tokens > room) return messages.length;
  if (cut > (messages[0]?.summary ? 1 : 0)) return cut;
  const shrinkable = last < messages.length - 1 && sum(messages.slice(cut)) > room;
  return forced || shrinkable ? last : 0;
};

/** Abridges the largest results until `kept` fits `room` tokens. Gives them by call id. */
export const shrink = (
  kept: readonly ModelMessage[],
  room: number,
): { texts: Record<string, string>; saved: number } => {
  const results: { id: string; text: string; tokens: number }[] = [];
  let [left, saved] = [room, 0];
  for (const message of kept) {
    const text = textOf(message);
    if (message.role !== "tool") left -= tokensIn(text);
    else {
      const [{ toolCallId: id, output }] = message.content;
      results.push({ id, text, tokens: tokensIn(text) + (output.type === "content" ? IMAGE : 0) });
    }
  }
  const texts: Record<string, string> = {};
  results.sort((a, b) => a.tokens - b.tokens);
  results.forEach(({ id, text, tokens }, i) => {
    const share = Math.max(LEAST_RESULT, left / (results.length - i));
    if (tokens > share) {
      texts[id] = abridge(text, share * SHRUNK);
      saved += text.length - texts[id].length;
    }
    left -= Math.min(tokens, share);
  });
  return { texts, saved };
};
