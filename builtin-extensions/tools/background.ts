// Commands that run on after their bash call, and the tools that read and stop them.
import type { Glrs, ShellOptions, ShellRun } from "glrs";
import { ASK, hindrances } from "./confined";
import { count, object } from "./schema";

const MAX_RUNNING = 16;
/** The characters that are kept of what a job has printed since it was last read. */
const MAX_UNREAD = 20_000;
/** How long a new job is watched, so that one that cannot start says so at once. */
const START_MS = 500;
const MAX_WAIT_S = 300;
/** What the user sees of a job's output. */
const TAIL = 1000;

class Job {
  readonly ended: Promise<void>;
  /** How it ended, once it has. */
  ending?: string;
  tail = "";
  private unread = "";
  private dropped = false;
  private readonly stopper = new AbortController();
  private readonly waiting = new Set<() => void>();

  constructor(
    g: Glrs,
    readonly id: number,
    readonly command: string,
    limits: ShellOptions,
  ) {
    // The trap keeps the job alive for as long as what it starts with & is.
    const run = g.shell.run(`trap wait EXIT; ${command}`, {
      ...limits,
      confine: limits.confine && { ...limits.confine, background: true },
      signal: this.stopper.signal,
      onOutput: (text) => this.hear(text),
    });
    const notes = ({ confined }: ShellRun) =>
      confined ? hindrances(g, confined, [this.tail]) : [];
    this.ended = run
      .then(
        (result) => [endingOf(result), ...notes(result)].join(". "),
        (error: Error) => `could not start: ${error.message}`,
      )
      .then((ending) => {
        this.ending = ending;
        this.wake();
      });
  }

  get state(): string {
    return this.ending ?? "is running";
  }

  /** Gives what is new since the last time, and the state. */
  read(): string {
    const output = (this.dropped ? "[earlier output was dropped]\n" : "") + this.unread.trimEnd();
    [this.unread, this.dropped] = ["", false];
    return `${output}\n[job ${this.id} ${this.state}]`.trimStart();
  }

  /** Waits for the end or, if that will do, for unread output. */
  wait(ms: number, signal: AbortSignal, forOutput: boolean): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.waiting.delete(check);
        resolve();
      };
      const check = () => {
        if (this.ending || signal.aborted || (forOutput && this.unread)) finish();
      };
      const timer = setTimeout(finish, ms);
      signal.addEventListener("abort", finish);
      this.waiting.add(check);
      check();
    });
  }

  stop(): Promise<void> {
    this.stopper.abort();
    return this.ended;
  }

  private hear(text: string): void {
    this.dropped ||= this.unread.length + text.length > MAX_UNREAD;
    this.unread = (this.unread + text).slice(-MAX_UNREAD);
    this.tail = (this.tail + text).slice(-TAIL);
    this.wake();
  }

  private wake(): void {
    for (const check of [...this.waiting]) check();
  }
}

function endingOf({ interrupted, timedOut, code }: ShellRun): string {
  if (interrupted) return "was stopped";
  return timedOut ? "ran out of time" : `ended with status ${code}`;
}

/** Made for the first job, so that a conversation without one is not offered the tools. */
export class Jobs {
  private readonly all: Job[] = [];

  constructor(private readonly g: Glrs) {
    g.surviveReload();
    const job = count("Its number");
    g.tool<{ job: number; wait?: number }>({
      name: "job_output",
      description: "Read what a background job has printed since you last did.",
      access: "read",
      input: object({ job }, { wait: count("Seconds to wait for output", MAX_WAIT_S) }),
      execute: async ({ job, wait = 0 }, signal) => {
        await this.find(job).wait(wait * 1000, signal, true);
        return this.find(job).read();
      },
      renderCall: ({ job }) => [[{ text: this.all[job - 1]?.command ?? `job ${job}` }]],
    });
    g.tool<{ job: number }>({
      name: "job_stop",
      description: "Stop a background job.",
      input: object({ job }),
      execute: async ({ job }) => {
        await this.find(job).stop();
        return this.find(job).read();
      },
      renderCall: ({ job }) => [[{ text: this.all[job - 1]?.command ?? `job ${job}` }]],
    });
    // While the user can still be told of a change to a protected path.
    g.on("session_end", async () => {
      await Promise.all(this.running().map((job) => job.stop()));
    });
    g.status(() => {
      const { length } = this.running();
      return length > 0 ? `${length} ${length === 1 ? "job" : "jobs"}` : null;
    });
  }

  async start(command: string, limits: ShellOptions, signal: AbortSignal): Promise<string> {
    // Below the full tier a server could not listen, and protected paths would go unchecked.
    if (limits.confine && this.g.shell.confinement().tier === "landlock") {
      throw new Error(`this system cannot confine a background command: ${ASK}`);
    }
    if (this.running().length >= MAX_RUNNING) {
      throw new Error(`${MAX_RUNNING} jobs are running already: stop one first`);
    }
    const job = new Job(this.g, this.all.length + 1, command, limits);
    this.all.push(job);
    await job.wait(START_MS, signal, false);
    if (signal.aborted) await job.stop();
    const apart = limits.confine && !job.ending && this.g.shell.confinement().tier === "full";
    const note = `\n[It is confined: only other confined commands reach its ports. For the user to reach them, ${ASK}.]`;
    return job.read() + (apart ? note : "");
  }

  /** Answers /jobs. */
  async command(args: string): Promise<void> {
    const [verb, id] = args.toLowerCase().split(/\s+/);
    if (verb && verb !== "stop") throw new Error("use /jobs, /jobs stop or /jobs stop N");
    if (verb) await Promise.all((id ? [this.find(id)] : this.running()).map((job) => job.stop()));
    for (const job of this.all) {
      const last = job.ending ? [] : job.tail.trimEnd().split("\n").slice(-3).filter(Boolean);
      this.g.print([
        [{ text: `${job.id} `, bold: true }, { text: job.command }, { text: ` · ${job.state}` }],
        ...last.map((text) => [{ text: `  ${text}` }]),
      ]);
    }
  }

  private running(): Job[] {
    return this.all.filter((job) => !job.ending);
  }

  private find(id: number | string): Job {
    const job = this.all[Number(id) - 1];
    if (!job) throw new Error(`there is no job ${id}; they go up to ${this.all.length}`);
    return job;
  }
}
