import type { Glrs } from "glrs";
import system from "./system.md";

export default (g: Glrs): void => {
  g.system(system.trim());
};
