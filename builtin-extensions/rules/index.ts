import type { Glrs } from "glrs";
import system from "./system.md";

export default (g: Glrs): void => {
  g.system(system.trim());
  if (g.readOnly) {
    g.system(
      "This session is read-only: no tool can change anything. Describe a change instead of making it; `glrs code` can make it.",
    );
  }
};
