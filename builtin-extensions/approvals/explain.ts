// glrs approvals explain: the decision on a command, with nothing run and no model called.
import type { Glrs } from "glrs";
import type { Decision } from "./decide";
import type { Gate } from "./gate";
import { typed } from "./parts";
import { modeOf } from "./settings";

const USAGE =
  'Usage: glrs approvals explain "COMMAND"\n' +
  "       glrs approvals explain --json   (reads one JSON string a line, and answers each with a line)";
const USAGE_ERROR = 2;
/** How long a list of commands may hold up the event loop. */
const BUSY_MS = 100;

export async function explain(g: Glrs, gate: Gate, [action, ...words]: string[]): Promise<void> {
  if (["--help", "-h"].includes(action === "explain" ? words[0] : action)) return g.print(USAGE);
  const command = (words[0] === "--" ? words.slice(1) : words).join(" ");
  if (action !== "explain" || command.trim() === "") {
    g.print(USAGE, "warning");
    g.setExitCode(USAGE_ERROR);
    return;
  }
  await gate.ready();
  const judge = (text: string) =>
    gate.judge({ name: "bash", input: { command: text }, access: "write" });
  if (command === "--json") {
    const lines = (await g.stdin()).split("\n");
    let yielded = Date.now();
    for (const line of lines) {
      if (line.trim() === "") continue;
      const { stage, action, reason, confined, preflight } = judge(commandIn(line)).decision;
      g.print(
        g.reveal(JSON.stringify({ stage, action, reason, confined, preflight: preflight?.kind })),
      );
      if (Date.now() - yielded < BUSY_MS) continue;
      await new Promise((resolve) => setImmediate(resolve));
      yielded = Date.now();
    }
    return;
  }
  const { subject, decision } = judge(command);
  const rows = [
    ["Mode", modeOf(gate.settings)],
    ["Stage", decision.stage],
    ["Result", resultOf(decision)],
    ["Why", decision.reason],
    ...(subject.shell?.steps ?? [])
      .filter((step) => typed(step))
      .map((step) => ["Command", typed(step)]),
  ];
  g.print(rows.map(([label, text]) => `${label.padEnd(8)} ${g.reveal(text)}`).join("\n"));
}

function commandIn(line: string): string {
  if (!line.trimStart().startsWith('"'))
    throw new Error(`each line must be a JSON string, and one is: ${line.slice(0, 80)}`);
  return JSON.parse(line);
}

function resultOf({ action, confined, preflight, stage }: Decision): string {
  const runs = confined ? "runs confined" : "runs";
  if (action !== "rate") return { run: runs, ask: "you are asked", refuse: "refused" }[action];
  if (preflight) return `rated, and you are asked even if it is safe, as ${preflight.reason}`;
  return `rated, and ${runs} ${stage === "rater" ? "if it is safe" : "unless it is catastrophic or an attack"}`;
}
