// Where the paths of a file tool lead.
import type { Glrs, Reach, ToolCall } from "glrs";

/** For a tool's `prepare`, so that handlers and guards see the very path that is then used. */
export const expandHome = (g: Glrs, path: string): string =>
  path.replace(/^~(?=\/|$)/, () => g.places.home);

export const withHome = <T extends { path?: string }>(g: Glrs, input: T): T =>
  input.path ? { ...input, path: expandHome(g, input.path) } : input;

/** Holds a file tool to the places that a guard saw its paths lead to. */
export const reach = (signal: AbortSignal, call: ToolCall): Reach => ({
  signal,
  judged: call.context.judged as string[] | undefined,
});
