// Lists, switches and reloads extensions, and teaches the model to write them.

import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  g.command("extensions", {
    description: "List the extensions, or turn one on or off: enable NAME, disable NAME",
    run: async (args) => (await import("./manage")).extensions(g, args),
  });
  g.command("reload", {
    description: "Read the config and every extension again",
    run: async () => (await import("./manage")).reload(g),
  });

  if (!g.settings().agentConfigAllowlist?.includes("extensions")) return;
  g.tool<{ name: string; enable: boolean }>({
    name: "configure_extension",
    description: "Turn a first-party glrs extension on or off for this project, if the user asks.",
    access: "write",
    input: {
      type: "object",
      properties: { name: { type: "string" }, enable: { type: "boolean" } },
      required: ["name", "enable"],
    },
    execute: async ({ name, enable }) => (await import("./manage")).configure(g, name, enable),
  });
};
