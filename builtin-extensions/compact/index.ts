// Folds older messages into a summary, so that a conversation outlives the model's window.
import type { Glrs } from "glrs";
import type { Folder } from "./fold";
import { Limits } from "./limits";
import { offerRecall } from "./recall";

export default (g: Glrs): void => {
  const limits = new Limits(g);
  // One for each agent that has had to fold, as children run side by side.
  const folders = new Map<string | undefined, Folder>();
  const folding = async (agent?: string): Promise<Folder> => {
    const { Folder } = await import("./fold");
    const folder = folders.get(agent) ?? new Folder(g, limits);
    folders.set(agent, folder);
    return folder;
  };

  g.on("before_step", async (size) => {
    const threshold = limits.threshold();
    if (!threshold || size.tokens <= threshold) folders.get(size.agent)?.relax();
    else await (await folding(size.agent)).prevent(size, threshold);
  });
  g.on("overflow", async (size) => (await folding(size.agent)).recover(size));
  g.on("session_before_compact", async (pending) =>
    (await folding(pending.agent)).summarise(pending),
  );
  offerRecall(g);

  g.command("compact", {
    description: "Fold older messages into a summary; say what it should focus on",
    duringTurn: false,
    run: async (focus) => (await folding()).onRequest(focus),
  });
  g.command("autocompact", {
    description: "Show or set the size that sets off compaction: 300K, 80%, off",
    run: (size) => {
      if (size) limits.choose(size);
      for (const folder of folders.values()) folder.relax();
      g.print(`Automatic compaction: ${limits.explain()}.`);
    },
  });
  g.events.on("status", (rows) => {
    (rows as object[]).push({ label: "Compaction", value: limits.explain() });
  });
};
