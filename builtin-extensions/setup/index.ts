// Finds a model on the first run, and writes the config for it.
import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  g.command("setup", {
    description: "Connect a provider, and choose the model that glrs starts on",
    duringTurn: false,
    run: async () => (await import("./dialog")).setup(g),
  });
  g.cli("init", {
    description: "Connect a provider and write the config",
    run: async (args) => (await import("./init")).init(g, args),
    complete: async (_, before) => (await import("./init")).complete(g, before),
  });
};
