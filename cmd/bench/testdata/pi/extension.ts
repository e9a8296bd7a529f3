import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

export default (pi: ExtensionAPI): void => {
  pi.registerTool({
    name: "greet_$N",
    label: "Greet",
    description: "Greets someone by name.",
    parameters: Type.Object({ name: Type.String({ description: "Who to greet" }) }),
    execute: async (_id, { name }) => ({
      content: [{ type: "text", text: `Hello, ${name}` }],
      details: {},
    }),
  });
  pi.registerCommand("greet-$N", {
    description: "Says hello.",
    handler: async (_args, context) => context.ui.notify("Hello"),
  });
};
