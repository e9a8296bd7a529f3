// Stands in for the tools that would do harm: each only says what it was given.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  const input = { type: "object" };
  g.tool({
    name: "bash",
    description: "Runs nothing",
    access: "write",
    input,
    execute: ({ command }, _signal, { context }) =>
      `ran ${context.confine ? "confined" : "unconfined"}: ${command}`,
  });
  const hints = { readOnlyHint: true, openWorldHint: false };
  for (const [tool, declared] of Object.entries({ find: hints, close: { openWorldHint: false } })) {
    g.tool({
      name: `mcp__jira__${tool}`,
      description: "Calls nothing",
      input,
      meta: { mcp: { server: "jira", tool, hints: declared } },
      execute: () => `ran ${tool}`,
    });
  }
  g.events.on("mcp:servers", (servers) => (servers as Set<string>).add("jira"));
  g.tool({ name: "deploy", description: "Deploys nothing", input, execute: () => "ran deploy" });
  g.tool<{ urls: string[] }>({
    name: "visit",
    description: "Fetches nothing",
    access: "read",
    input,
    async execute({ urls: [url] }, signal) {
      let refusal: Promise<string | undefined> | undefined;
      const reply = (answer: typeof refusal) => {
        refusal = answer;
      };
      g.events.emit("approvals:host", { tool: "visit", url, signal, reply });
      return (await refusal) ?? `ran visit: ${url}`;
    },
  });
  g.on("session_end", () => {
    const records = JSON.stringify(g.entries("approvals.decision"), null, 1);
    require("node:fs").writeFileSync("records.json", records);
  });
};
