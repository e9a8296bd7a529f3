// Has the model name the session after its first turn.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.on("turn_end", async () => {
    if (g.mode !== "tui" || g.session().turns !== 1) return;
    const system = "Give this request a title of at most six words. Reply with the title alone.";
    const { text } = await g.complete({ system, prompt: g.session().title });
    g.setSessionName(text.trim());
    g.print(`Session: ${g.session().title}`);
  });
};
