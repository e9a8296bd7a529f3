// Entries of the log as Markdown.
import type { LogEntry } from "glrs";

/** The characters shown of a call's input or result. The session file has the rest. */
const DETAIL = 2000;

export const SHOWN = ["user", "assistant", "tool", "notice", "error"] as const;

/** An indented block, which nothing in the text can break out of. */
const block = (text: string): string => {
  const more = text.length > DETAIL ? `\n[${text.length - DETAIL} more characters]` : "";
  return `    ${`${text.slice(0, DETAIL).trimEnd()}${more}`.split("\n").join("\n    ")}\n\n`;
};

const quote = (text: string): string => `> ${text.trim().split("\n").join("\n> ")}\n\n`;

/** Gives "" for an entry that a reader has no use for. */
export const markdown = (entry: LogEntry): string => {
  const { text = "", calls = [] } = entry;
  switch (entry.type) {
    case "user":
      return `## User\n\n${(entry.label ?? entry.typed ?? text).trim()}\n\n`;
    case "assistant":
      return [
        text.trim() && `## Assistant\n\n${text.trim()}\n\n`,
        ...calls.map(({ tool, input }) => `**${tool}**\n\n${block(JSON.stringify(input))}`),
      ].join("");
    case "tool":
      return `${entry.failed ? "Failure" : "Result"} of ${entry.tool}:\n\n${block(text)}`;
    case "notice":
      return quote(text);
    case "error":
      return quote(`Error: ${text}`);
    default:
      return "";
  }
};
