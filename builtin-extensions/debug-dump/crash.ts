// The report of a crash. Nothing runs in a process that has crashed, so its watcher starts
// `glrs crash-report SESSION` and pipes in the debug log and then the Go runtime's last words.
import { join } from "node:path";
import type { Glrs, LogEntry } from "glrs";
import { environment, newFolder } from "./archive";
import { maskedConfig, redaction } from "./secrets";

const USAGE = `Usage: glrs crash-report [SESSION]

Reads what glrs printed when it crashed from stdin, and saves a report with secrets redacted.`;
const LOG_LINES = 200;
const MESSAGES = 8;

export async function crash(g: Glrs, session = ""): Promise<void> {
  if (session === "--help" || session === "-h") return g.print(USAGE);
  const lines = (await g.stdin()).split("\n");
  const start = lines.findIndex((line) => line && !/^\[\d{4}-/.test(line));
  if (start < 0) throw new Error("pipe in what glrs printed when it crashed");
  const stack = lines.slice(start).join("\n");
  // The runtime gives the words of a fatal error only to stderr. Its stack tells where it arose.
  const fatal = /^runtime\.(?:throw|fatal)\(.*\n.*\n(.*)\(/m.exec(stack);
  const told = /^(panic|SIG[A-Z]+):.*/.exec(stack);
  const message = told?.[0] ?? `fatal error in ${fatal?.[1] ?? "the Go runtime"}`;
  const { values } = g.configFiles();
  const transcriptTail = tail(g, session);
  const json = {
    kind: told?.[1] ?? "fatal error",
    origin: /^goroutine \d+/m.exec(stack)?.[0] ?? "unknown",
    timestamp: new Date().toISOString(),
    error: { message, stack: lines.slice(start) },
    env: environment(g, transcriptTail.filter(({ model }) => model).pop()?.model ?? values.model),
    config: maskedConfig(values),
    debugLogTail: lines.slice(Math.max(start - LOG_LINES, 0), start),
    transcriptTail,
  };
  const path = join(newFolder(g, "crash-"), "crash.json");
  await g.dump(path, { json }, { redact: redaction(g) });
  g.print(`glrs crashed. A report, with secrets redacted, is in:\n${path}`);
  if (transcriptTail.length > 0) g.print(`To go on: glrs --resume ${session}`);
}

function tail(g: Glrs, session: string): LogEntry[] {
  try {
    return g.log(["user", "assistant", "tool"], { session, last: MESSAGES });
  } catch {
    return []; // nothing was recorded
  }
}
