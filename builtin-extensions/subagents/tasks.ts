// Runs the tasks, and keeps track of what each child does.
import type { Glrs, RunEvent, RunResult, ToolCall, ToolResult } from "glrs";
import type { Definition } from "./definitions";

export type Input = { prompt: string; agent?: string; description?: string };

const BRIEF =
  "You are a subagent. Another agent wrote your task, and will see only your last message: " +
  "make that a complete, concise report.";

/** How many tasks /debug remembers, and how many lines of each. */
const KEPT_TASKS = 20;
const KEPT_LINES = 200;

type Trace = { heading: string; lines: string[]; state: string };

export class Tasks {
  private traces: Trace[] = [];

  constructor(
    private readonly g: Glrs,
    private readonly agents: Definition[],
  ) {
    for (const event of ["session_erase", "session_switch"] as const) {
      g.on(event, () => {
        this.traces = [];
      });
    }
  }

  async run(input: Input, signal: AbortSignal, call: ToolCall): Promise<ToolResult> {
    const agent = this.named(input.agent || "general");
    const heading = `${agent.name}: ${this.g.clip(input.prompt, 2000)}`;
    const trace: Trace = { heading, lines: [], state: "running" };
    this.traces = [...this.traces, trace].slice(-KEPT_TASKS);
    try {
      const result = await this.g.run({
        prompt: input.prompt,
        instructions: `${BRIEF}\n\n${agent.instructions ?? ""}`.trim(),
        model: agent.model,
        variant: agent.variant,
        tools: agent.tools,
        without: agent.without,
        readOnly: agent.readOnly,
        signal,
        onEvent: (event) => {
          const line = this.g.clip(lineOf(event).replace(/\s+/g, " ").trim(), 300);
          if (!line) return;
          if (trace.lines.push(line) > KEPT_LINES) trace.lines.shift();
          call.progress(`${line}\n`);
        },
      });
      trace.state = `${result.outcome}, ${result.model}, ${spent(result)}`;
      return { content: reportOf(result), failed: result.outcome !== "done", data: spent(result) };
    } catch (error) {
      trace.state = (error as Error).message;
      throw new Error(`${agent.file ?? agent.name} did not start: ${trace.state}`);
    }
  }

  describe(): string {
    const blocks = this.traces.map(({ heading, lines, state }) =>
      [heading, ...lines, `[${state}]`].join("\n  "),
    );
    return blocks.join("\n\n");
  }

  private named(name: string): Definition {
    const agent = this.agents.find((it) => it.name === name.trim().toLowerCase());
    if (agent) return agent;
    const known = this.agents.map((it) => it.name).join(", ");
    throw new Error(`there is no agent "${name}"; the agents are: ${known}`);
  }
}

function lineOf(event: RunEvent): string {
  switch (event.type) {
    case "tool_start":
      return `${event.tool} ${Object.values(event.input ?? {}).map(firstText)[0] ?? ""}`;
    case "tool":
      return event.failed ? `${event.tool} failed: ${event.text?.slice(0, 300)}` : "";
    case "assistant":
      return event.calls ? (event.text ?? "").slice(0, 300) : "";
    case "retry":
      return `retrying: ${event.reason}`;
    case "notice":
    case "error":
      return event.text ?? "";
    default:
      return "";
  }
}

function firstText(value: unknown): string {
  const nested = typeof value === "object" && value !== null;
  return nested ? firstText(Object.values(value)[0]) : String(value ?? "").slice(0, 300);
}

function reportOf({ outcome, text, error }: RunResult): string {
  if (outcome === "done") return text || "The subagent ended without a report.";
  if (outcome === "interrupted") return text;
  return `The subagent failed: ${error}${text && `\nThe last thing that it said: ${text}`}`;
}

function spent({ steps, usage: { input, output, cost } }: RunResult): string {
  const figures = [`${steps} ${steps === 1 ? "step" : "steps"}`, `${input + output} tokens`];
  return [...figures, ...(cost ? [`$${cost.toFixed(3)}`] : [])].join(" · ");
}
