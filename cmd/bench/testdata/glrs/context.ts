import type { Glrs } from "glrs";

// The dearest common handler: it reads the whole history before each step, and hands it back.
export default (g: Glrs): void => {
  g.on("context", ({ messages }) => messages.filter((message) => message.content.length > 0));
};
