// Takes turns back, with the files that they changed: /undo, /rewind, /redo and /diff.
//
// recorder.ts notes what each turn changes, timeline.ts reads that back from the log, and
// travel.ts moves along it. docs/undo.md describes the rest.
import type { Glrs } from "glrs";
import type { Recorder } from "./recorder";

/** Lets the first request leave before the project is read. */
const PREPARE_AFTER_MS = 300;

export default (g: Glrs): void => {
  let recorder: Recorder | undefined;
  const open = async (): Promise<Recorder> => {
    const { Recorder } = await import("./recorder");
    recorder ??= new Recorder(g);
    return recorder;
  };

  // A guard sees the input that will run, and comes after the approval.
  g.guard((call, signal) => {
    if (call.access === "read" || g.mode === "cli" || g.idle()) return;
    return recorder ? recorder.before(call, signal) : open().then((it) => it.before(call, signal));
  });
  let prepared = g.mode !== "tui" || g.readOnly;
  g.on("turn_start", () => {
    void recorder?.finish();
    if (!prepared) setTimeout(async () => (await open()).prepare(), PREPARE_AFTER_MS);
    prepared = true;
  });
  g.on("session_before_fork", () => recorder?.finish());
  g.on("session_erase", async () => {
    await recorder?.finish();
    g.snapshots.forget(g.session().id);
    return ["undo"];
  });
  g.on("session_delete", ({ id }) => g.snapshots.forget(id));

  const add = (name: "undo" | "rewind" | "redo" | "diff", description: string) =>
    g.command(name, {
      description,
      duringTurn: false,
      async run(args) {
        await recorder?.finish();
        if (name === "diff") await (await import("./diff")).diff(g, args);
        else await (await import("./travel"))[name](g, args);
      },
    });
  add("undo", "Take back the last turn and its changes to files");
  add("rewind", "Go back to an earlier turn: files, conversation or both");
  add("redo", "Take back the last /undo or /rewind");
  add("diff", "Show what this conversation changed in files");
};
