// Greets a new full-screen session.
import type { Glrs } from "glrs";

export default async (g: Glrs): Promise<void> => {
  if (g.hasUI && g.session().turns === 0) (await import("./banner")).greet(g);
};
