// The tool that reaches what was folded away.
import type { Glrs } from "glrs";
import type { Query } from "./search";

/** The span of the log that the model has lost sight of, and was not made to forget. */
const foldedSpan = (g: Glrs): { from: number; to: number } | undefined => {
  const marks = g.log(["cleared", "compacted"]);
  const last = marks[marks.length - 1];
  if (last?.type !== "compacted") return undefined;
  return { from: marks.filter(({ type }) => type === "cleared").pop()?.index ?? 0, to: last.index };
};

/** Offers the tool only while something is folded, so that it costs other requests nothing. */
export const offerRecall = (g: Glrs): void => {
  let registered = false;
  let withheld: { lift: () => void } | undefined;
  const offer = (wanted: boolean): void => {
    withheld?.lift();
    withheld = registered && !wanted ? g.filterTools((name) => name !== "recall") : undefined;
    if (registered || !wanted) return;
    registered = true;
    g.tool<Query>({
      name: "recall",
      description: "Search the messages that the summary replaced, or read one by its number.",
      access: "read",
      inherit: false,
      input: {
        type: "object",
        properties: {
          query: { type: "string", description: "Words that must all occur" },
          message: { type: "integer", minimum: 0 },
          offset: { type: "integer", minimum: 0, description: "Characters or hits to skip" },
        },
      },
      execute: async (query) =>
        (await import("./search")).recall(g, query, foldedSpan(g) ?? { from: 0, to: 0 }),
    });
  };
  const review = (): void => offer(foldedSpan(g) !== undefined);
  g.on("session_start", review);
  g.on("session_switch", review);
  g.on("session_rewind", review);
  g.on("session_erase", () => offer(false));
  g.on("compact", ({ agent }) => {
    if (!agent) offer(true);
  });
};
