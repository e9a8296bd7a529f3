// The model `dry/run` answers with what it was sent, so you can look at a prompt for free.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.provider({
    id: "dry",
    models: { run: { context: 1_000_000 } },
    create: () => ({
      async doGenerate({ prompt, tools = [] }) {
        const text = JSON.stringify({ tools: tools.map(({ name }) => name), prompt }, null, 2);
        return { content: [{ type: "text", text }], finishReason: { unified: "stop" } };
      },
    }),
  });
};
