import type { Glrs } from "glrs";

// The cheapest of handlers, which shows at the end that it ran.
export default (g: Glrs): void => {
  let count = 0;
  g.on("message", () => void count++);
  g.on("turn_end", () => {
    if (count > 0) g.print(`heard ${count}`);
  });
};
