// Messages as plain text, and its size.
import type { ModelMessage, ToolResultPart } from "glrs";

const outputOf = ({ output }: ToolResultPart): string => {
  if (output.type === "content") {
    return output.value.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");
  }
  return typeof output.value === "string" ? output.value : JSON.stringify(output.value);
};

/** Leaves out reasoning. */
export const textOf = ({ content }: ModelMessage): string => {
  if (typeof content === "string") return content;
  const texts: string[] = [];
  for (const part of content) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "tool-call")
      texts.push(`${part.toolName} ${JSON.stringify(part.input)}`);
    else if (part.type === "tool-result") texts.push(outputOf(part));
    else if (part.type !== "reasoning") texts.push(`[${part.type}]`);
  }
  return texts.join("\n");
};

/** Guesses as the host does: a token for four bytes. */
export const tokensIn = (text: string): number => Buffer.byteLength(text) / 4;

/** Keeps about `tokens` of a text: its start and its end. */
export const abridge = (text: string, tokens: number): string => {
  const keep = Math.floor((text.length * tokens) / tokensIn(text) / 2);
  if (!(keep * 2 < text.length)) return text;
  const gap = `[${text.length - keep * 2} characters left out; recall finds them]`;
  return `${text.slice(0, keep)}\n${gap}\n${text.slice(text.length - keep)}`;
};
