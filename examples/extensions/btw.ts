// /btw asks a side question, which the conversation never hears of.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.command("btw", {
    description: "Ask a side question",
    async run(prompt) {
      if (!prompt) return g.print("Usage: /btw QUESTION");
      const { text } = await g.complete({ messages: g.history(), prompt });
      g.print(text, "highlight");
    },
  });
};
