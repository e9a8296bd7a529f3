// `--no-shell` takes the shell away from the model, and /shell gives it back.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  let filter: { lift: () => void } | undefined;
  g.flag("no-shell", {
    description: "Withhold the bash tool",
    boolean: true,
    run() {
      filter = g.filterTools((name) => name !== "bash");
    },
  });
  g.command("shell", { description: "Give the bash tool back", run: () => filter?.lift() });
};
