// Records what each turn changes. A turn pays for two looks at the project at most, and for none
// if it only reads or uses the file tools.
import type { Glrs, GuardedCall, Recording } from "glrs";
import { onlyLooks } from "./looks";
import { note } from "./timeline";

/** Less than a guard may take. */
const PATIENCE_MS = 45_000;

export class Recorder {
  private recording?: Recording;
  /** Whether the recording has the whole project, and whether it should have and has not. */
  private coverage: "files" | "project" | "lacking" = "files";
  private finished: Promise<void> = Promise.resolve();
  private readonly running = new Set<string>();
  /** Why this project gets no snapshots. */
  private obstacle?: string;
  private warned = false;

  constructor(private readonly g: Glrs) {
    if (g.root === g.places.home || g.root === "/") this.obstacle = "it is not a project's folder";
    g.on("tool_end", ({ id }) => {
      if (this.running.delete(id) && this.running.size === 0) this.recording?.pause();
    });
    g.on("turn_end", () => this.finish());
    g.on("session_end", () => this.finish());
  }

  /** Does the slow part of the first snapshot early. If it fails, so will that, and say so. */
  prepare(): void {
    if (!this.obstacle) this.g.snapshots.prepare().catch(() => {});
  }

  /** Resolves once all that the call may change has been kept. */
  async before(call: GuardedCall, signal: AbortSignal): Promise<undefined> {
    const paths = namedBy(call);
    if (!paths && this.coverage === "files" && onlyLooks(this.g, call)) return;
    await this.finished;
    if (!this.recording) {
      this.recording = this.g.snapshots.begin();
      note(this.g, { changes: this.recording.id });
    }
    this.running.add(call.id);
    if (paths || this.coverage !== "files") await this.recording.keep(paths ?? []);
    else await this.keepProject(this.recording, signal);
  }

  private async keepProject(recording: Recording, signal: AbortSignal): Promise<void> {
    let problem = this.obstacle;
    if (!problem) {
      const late = AbortSignal.timeout(PATIENCE_MS);
      try {
        await recording.keepAll({ signal: AbortSignal.any([signal, late]) });
      } catch (error) {
        if (signal.aborted) return;
        if (late.aborted) this.obstacle = `copying it takes over ${PATIENCE_MS / 1000} s`;
        problem = this.obstacle ?? (error as Error).message;
      }
    }
    this.coverage = problem ? "lacking" : "project";
    if (!problem) return;
    await recording.keep([]);
    note(this.g, { uncovered: problem });
    if (!this.warned) {
      const loss = "/undo covers only what the file tools change";
      this.g.print(`No snapshot of ${this.g.root}: ${problem}. ${loss}.`, "warning");
    }
    this.warned = true;
  }

  /** Stores the turn's changes, if it made any. */
  finish(): Promise<void> {
    const { recording } = this;
    this.recording = undefined;
    this.coverage = "files";
    this.running.clear();
    if (recording) {
      this.finished = recording.finish().catch((error: Error) => {
        this.g.print(`This turn's changes cannot be undone: ${error.message}`, "warning");
      });
    }
    return this.finished;
  }
}

/** The files that a call changes, where its input tells. */
function namedBy({ extension, name, input }: GuardedCall): string[] | undefined {
  if (extension !== "tools") return undefined;
  // The user's own copy of these tools may take other input.
  const files = name === "write" ? [input] : name === "edit" ? input.files : undefined;
  if (!Array.isArray(files)) return undefined;
  const paths = files.map((file) => file?.path);
  return paths.every((path) => typeof path === "string") ? paths : undefined;
}
