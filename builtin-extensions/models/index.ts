// Lists the models, and switches between them.
import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  g.command("model", {
    description: "Pick a model, or switch to provider/id",
    duringTurn: true,
    run: async (args) => (await import("./picker")).model(g, args),
    picker: async () => (await import("./picker")).picker(g),
  });
  g.cli("models", {
    description: "List the models, with their windows and prices",
    run: async (args) => (await import("./list")).list(g, args),
    complete: (_, before) =>
      before.at(-1) === "--provider"
        ? g.providers().map(({ id }) => id)
        : ["--provider", "--refresh", "--json"],
  });
};
