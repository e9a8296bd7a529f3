// Shows the git branch in the status line and in /status.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  let branch = "";
  const refresh = async () => {
    if (g.mode === "tui")
      branch = (await g.shell.run("git branch --show-current")).stdout.head.trim();
  };
  g.on("session_start", refresh);
  g.on("idle", refresh);
  g.status(() => (branch ? `⎇ ${branch}` : null));
  g.events.on("status", (rows) =>
    (rows as object[]).push({ label: "Branch", value: branch || "none" }),
  );
};
