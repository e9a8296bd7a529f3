// Tells the model the time with each message.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  // In the system prompt, a line that changes would empty the provider's cache.
  g.prompt(() => `The time is ${new Date().toISOString()}.`);
};
