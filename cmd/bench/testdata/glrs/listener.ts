import { writeFileSync } from "node:fs";
import type { Glrs } from "glrs";

// The cheapest of handlers, which leaves a file if it got many pieces.
export default (g: Glrs): void => {
  let count = 0;
  g.on("message", () => void count++);
  g.on("session_end", () => {
    if (count > 1) writeFileSync("heard", "");
  });
};
