// Lets the model hand tasks to child agents, which you can define in Markdown files.
import type { Glrs } from "glrs";
import { findAgents } from "./definitions";
import type { Input, Tasks } from "./tasks";

export default async (g: Glrs): Promise<void> => {
  if (g.mode === "cli") return;
  const agents = await findAgents(g);
  let loading: Promise<Tasks> | undefined;
  let tasks: Tasks | undefined;

  g.tool<Input>({
    name: "task",
    description: [
      "Hand a large, self-contained task to a subagent. It sees only your prompt, and you get only",
      " its report. Tasks in one reply run in parallel: give them different files. Agents:",
      ...agents.map(({ name, description }) => `\n${name}: ${description}`),
    ].join(""),
    // It changes nothing itself: each of a child's calls meets the guards, and the mode.
    access: "read",
    inherit: false,
    input: {
      type: "object",
      properties: {
        prompt: { type: "string", minLength: 1 },
        agent: { type: "string" },
        description: { type: "string", description: "A few words for the user" },
      },
      required: ["prompt"],
    },
    async execute(input, signal, call) {
      loading ??= import("./tasks").then(({ Tasks }) => new Tasks(g, agents));
      tasks = await loading;
      return tasks.run(input, signal, call);
    },
    renderCall: (input) => [[{ text: title(input) }]],
    renderResult: (result, ok, { input, data }) => [
      [
        { text: title(input) },
        { text: typeof data === "string" ? ` · ${data}` : "", tone: "muted" },
      ],
      ...result.split("\n").map((text) => [{ text, tone: ok ? "muted" : "danger" } as const]),
    ],
  });

  g.command("agents", {
    description: "List the subagents",
    run: () =>
      g.print(
        agents.map(({ name, description, file = "built in" }) => [
          { text: name, bold: true, tone: "accent" },
          { text: ` ${description} (${file})` },
        ]),
      ),
  });
  g.events.on("debug", (tabs) => {
    const text = () => tasks?.describe() || "No subagent has run yet.";
    (tabs as object[]).push({ title: "Subagents", text });
  });
};

const title = ({ agent, description, prompt }: Input): string =>
  (agent ? `${agent}: ` : "") + (description || String(prompt).slice(0, 200));
