import { writeFileSync } from "node:fs";
import type { Glrs } from "glrs";

/** Prints the milliseconds from a save to that extension's start, and those of a whole reload. */
export default (g: Glrs): void => {
  const time = async (work: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
  const save = (): Promise<unknown> =>
    new Promise((resolve) => {
      g.events.on("saved", resolve);
      writeFileSync(
        `${g.places.config}/extensions/saved.ts`,
        `export default (g) => g.on("session_start", () => g.events.emit("saved", ${Date.now()}));`,
      );
    });
  g.command("stopwatch", {
    description: "Times reloading",
    run: async () => {
      await save(); // The watcher starts in the background.
      g.print(`took ${await time(save)} ${await time(g.reload)}`);
    },
  });
};
