// /debug: the last model call, tab by tab.
import type { Glrs, ModelCall, ModelMessage } from "glrs";
import { Panel, type Tab } from "./panel";

const json = (value: unknown): string => JSON.stringify(value, null, 2);

const said = (message: ModelMessage): string => {
  if (typeof message.content === "string") return message.content;
  const parts = message.content.map((part) => {
    switch (part.type) {
      case "text":
        return part.text;
      case "reasoning":
        return `(thinking) ${part.text}`;
      case "tool-call":
        return `${part.toolCallId}: ${part.toolName} ${JSON.stringify(part.input)}`;
      case "tool-result":
        return `${part.toolCallId}: ${typeof part.output.value === "string" ? part.output.value : "(an image)"}`;
      default:
        return `(${part.mediaType ?? part.type})`;
    }
  });
  return parts.join("\n");
};

const VIEWS: Record<string, (call: ModelCall) => string> = {
  "System prompt": ({ request: { model, variant, maxTokens, system, tools } }) =>
    `${JSON.stringify({ model, variant, maxTokens, toolChoice: tools ? "auto" : "none" })}\n\n${system ?? ""}`,
  Tools: ({ request: { tools = [] } }) =>
    [
      tools.map((tool) => tool.name).join(", ") || "None were offered.",
      ...tools.map((tool) => `${tool.name}: ${tool.description}\n${json(tool.schema)}`),
    ].join("\n\n"),
  "Chat history": ({ request }) =>
    request.messages.map((message) => `[${message.role}]\n${said(message)}`).join("\n\n"),
  "Raw response": ({ reply, error }) => error ?? (reply ? json(reply) : "It has not ended yet."),
};

/** Other extensions add tabs: `g.events.on("debug", (tabs) => tabs.push({ title, text }))`. */
const tabs = (g: Glrs): Tab[] => {
  const all = Object.entries(VIEWS).map(([title, view]) => ({
    title,
    text: () => {
      const call = g.lastCall();
      return call ? view(call) : "No model call has been made yet.";
    },
  }));
  g.events.emit("debug", all);
  return [
    ...all,
    { title: "Log", text: () => g.debugLog().join("\n") || "Nothing has been logged." },
  ];
};

let panel: Panel | undefined;

const newPanel = (g: Glrs): Panel => {
  const made = new Panel(g, () => tabs(g));
  g.on("usage", () => made.refresh());
  g.on("turn_end", () => made.refresh());
  g.on("session_erase", () => made.close());
  return made;
};

export const debug = (g: Glrs, args: string): void => {
  const all = tabs(g);
  const named = all.filter((tab) => tab.title.toLowerCase().includes(args.toLowerCase()));
  if (!named[0]) throw new Error(`the tabs are ${all.map((tab) => tab.title).join(", ")}`);
  if (g.hasUI) {
    panel ??= newPanel(g);
    if (panel.isOpen && !args) panel.close();
    else panel.open(all.indexOf(named[0]));
    return;
  }
  for (const tab of named) g.print(`── ${tab.title} ──\n${tab.text()}\n`);
};
