import type { Confine, Glrs, ShellOutput, ShellRun } from "glrs";
import type { Jobs } from "./background";
import { hindrances } from "./confined";
import { muted, summary } from "./render";
import { count, flag, object, text } from "./schema";

type Input = {
  command: string;
  timeout?: number;
  background?: boolean;
};

/** How much of the output shows until the call is opened. */
const LAST_LINES = 4;

export function bash(g: Glrs): void {
  let jobs: Promise<Jobs> | undefined;
  g.command("jobs", {
    description: "List the background commands; stop, or stop N, ends them",
    run: async (args) => (jobs ? (await jobs).command(args) : g.print("No job has been started.")),
  });
  g.tool<Input>({
    name: "bash",
    description:
      "Run a bash command. Every call starts afresh in the project root: cd and variables do not " +
      "carry over. There is no terminal and no input. " +
      "Prefer read, grep, glob and edit for files.",
    access: "write",
    input: object(
      { command: text() },
      {
        timeout: count("Stop it after this many seconds"),
        background: flag("For a server or watcher: return at once and leave it running"),
        unconfined: flag("Ask for the network, or to write outside the project"),
        justification: text("Why a refused command should run"),
      },
    ),
    async execute({ command, timeout, background }, signal, call) {
      const limits = {
        timeoutMs: timeout && timeout * 1000,
        confine: call.context.confine as Confine | undefined,
        reap: true,
        mask: true,
      };
      if (background) {
        jobs ??= import("./background").then(({ Jobs }) => new Jobs(g));
        return (await jobs).start(command, limits, signal);
      }
      const run = await g.shell.run(command, {
        ...limits,
        signal,
        maxStdout: 20_000,
        maxStderr: 9_000,
        onOutput: call.progress,
      });
      const parts = [shown(run.stdout), shown(run.stderr)].filter(Boolean);
      if (run.stdout.replaced || run.stderr.replaced) {
        parts.push("[bytes that are not text are shown as \uFFFD]");
      }
      if (run.code !== 0 || run.timedOut || parts.length === 0) parts.push(ending(run, timeout));
      if (run.confined) parts.push(...hindrances(g, run.confined, parts));
      return parts.join("\n");
    },
    renderResult(result, _ok, { input }) {
      const lines = result.split(/\r*\n/);
      // A progress bar draws over its own line, and only the last state is of interest.
      const last = lines.slice(-LAST_LINES).map((line) => line.slice(line.lastIndexOf("\r") + 1));
      const note = lines.length > LAST_LINES ? `last ${LAST_LINES} lines` : "";
      return [summary(input.command, note), ...last.map(muted)];
    },
  });
}

function shown({ head, tail, omitted, file, fileCut }: ShellOutput): string {
  if (omitted === 0) return head.trimEnd();
  const saved = fileCut ? "the first 32 MiB are" : "all of it is";
  const rest = file ? `${saved} in ${file}` : "send it to a file to keep all of it";
  return `${head.trimEnd()}\n[${omitted} bytes omitted; ${rest}]\n${tail.trimEnd()}`;
}

function ending(run: ShellRun, timeout?: number): string {
  if (run.timedOut) return `[timed out after ${timeout}s]`;
  return run.interrupted ? "[interrupted]" : `[exit ${run.code}]`;
}
