// Runs your `command` setting after each edit, and tells the model if it fails.
//   "extensions": { "settings": { "check-edits": { "command": "go vet ./..." } } }
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.on("tool_end", async ({ name, ok, result }) => {
    const { command } = (g.config() ?? {}) as { command?: string };
    if (!command || !ok || (name !== "edit" && name !== "write")) return;
    const check = await g.exec(command);
    if (!check.ok)
      return `${result}\n\n\`${command}\` now fails:\n${g.truncateHead(check.output, 4000)}`;
  });
};
