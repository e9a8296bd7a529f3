// Has the model own up to what it assumed, in the footer. The list outlasts a resume.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  let assumed: string[] = [];
  const restore = () => {
    assumed = g.entries("assumption") as string[];
  };
  g.on("session_start", restore);
  g.on("session_switch", restore);
  g.on("session_erase", () => {
    assumed = [];
    return ["assumption"];
  });
  g.tool({
    name: "assume",
    description: "Tell the user of a guess that your work rests on.",
    input: g.z.object({ guess: g.z.string().max(200) }),
    access: "read",
    execute({ guess }) {
      assumed.push(guess);
      g.appendEntry("assumption", guess);
      return `${assumed.length} noted`;
    },
    renderResult: (result) => [[{ text: result }]],
  });
  g.footer(() => assumed.slice(-3).map((guess) => [{ text: `Assumed: ${guess}`, tone: "muted" }]));
};
