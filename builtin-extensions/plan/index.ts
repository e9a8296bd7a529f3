// Adds /plan: nothing can be changed until you accept the model's plan.
import type { Glrs } from "glrs";
import type { Planning } from "./planning";

export default (g: Glrs): void => {
  if (g.readOnly) return;
  let planning: Promise<Planning> | undefined;
  const open = (): Promise<Planning> => {
    planning ??= import("./planning").then(({ Planning }) => new Planning(g));
    return planning;
  };
  const restore = async (): Promise<void> => {
    if (planning || g.entries("plan").length > 0) (await open()).restore();
  };

  g.on("session_start", restore);
  g.on("session_switch", restore);
  g.command("plan", {
    description: "Only read until you accept a plan; takes a request, or accept, edit or off",
    run: async (args) => (await open()).command(args),
  });
  g.key({
    key: "tab",
    shift: true,
    description: "turn plan mode on or off",
    run: async () => (await open()).toggle(),
  });
  g.flag("plan", {
    description: "start in plan mode, which only reads until you accept a plan",
    boolean: true,
    async run() {
      // A reload gives the flag again, perhaps after the plan was accepted.
      const started = Date.now() - process.uptime() * 1000;
      const last = g.entries("plan").at(-1) as { at: number } | undefined;
      if (!last || last.at < started) (await open()).set({ on: true });
    },
  });
};
