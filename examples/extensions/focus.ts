// A quieter screen: no thinking, short paths in answers, and a plain busy row.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.messageRenderer((event) => (event.type === "reasoning" ? [] : undefined));
  g.markdown((text) => text.replaceAll(`${g.root}/`, ""));
  g.activity(({ phase }) => [[{ text: `· ${phase?.name ?? "working"} ·`, tone: "muted" }]]);
};
