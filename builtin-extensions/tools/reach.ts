import type { Reach, ToolCall } from "glrs";

/** Holds a file tool to the places that a guard saw its paths lead to. */
export const reach = (signal: AbortSignal, call: ToolCall): Reach => ({
  signal,
  judged: call.context.judged as string[] | undefined,
});
