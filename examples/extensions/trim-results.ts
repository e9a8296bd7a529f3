// Saves tokens by leaving old, long tool results out of each request.
import type { Glrs, ToolResultPart } from "glrs";

const KEEP_MESSAGES = 4;
const LONG = 2000;

const trimmed = (part: ToolResultPart): ToolResultPart =>
  part.output.type === "text" && part.output.value.length > LONG
    ? { ...part, output: { type: "text", value: "[Left out. Call the tool again if needed.]" } }
    : part;

export default (g: Glrs) => {
  g.on("context", ({ messages }) => {
    // Only earlier turns change, so the provider's cache holds within this one.
    const old = messages.findLastIndex(({ role }) => role === "user") - KEEP_MESSAGES;
    return messages.map((it, i) =>
      it.role === "tool" && i < old ? { ...it, content: it.content.map(trimmed) } : it,
    );
  });
};
