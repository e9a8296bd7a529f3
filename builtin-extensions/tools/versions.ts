// Which version of a file each agent has seen, so that none replaces a change that it does not know.
import { statSync } from "node:fs";
import type { Glrs, ToolCall } from "glrs";

type Known = {
  seen: Map<ToolCall["agent"], string | undefined>;
  /** How often agents have changed the file. Its time alone can be too coarse to tell. */
  changes: number;
};

export class Versions {
  private readonly files = new Map<string, Known>();
  private latest: Promise<unknown> = Promise.resolve();

  constructor(private readonly g: Glrs) {}

  /** Call it before the read, so that a change in between counts as unseen. */
  reading(path: string, { agent }: ToolCall): void {
    const { known, version } = this.look(path);
    known.seen.set(agent, version);
  }

  /** An edit names the text that it replaces, so it may go ahead on a version that is new to it. */
  editing<T>(paths: string[], call: ToolCall, edit: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const current = paths.filter((path) => !this.isBehind(path, call));
      const result = await edit();
      for (const path of paths) this.changed(path, current.includes(path) ? call : undefined);
      return result;
    });
  }

  replacing<T>(path: string, call: ToolCall, write: () => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      if (this.isBehind(path, call)) {
        throw new Error(`${path} has changes that you have not read: read it first, and keep them`);
      }
      const result = await write();
      this.changed(path, call);
      return result;
    });
  }

  private inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.latest.then(change, change);
    this.latest = result;
    return result;
  }

  private isBehind(path: string, { agent }: ToolCall): boolean {
    const { known, version } = this.look(path);
    if (version === undefined) return false;
    return known.seen.has(agent) ? known.seen.get(agent) !== version : known.changes > 0;
  }

  private changed(path: string, knownTo?: ToolCall): void {
    this.look(path).known.changes++;
    if (knownTo) this.reading(path, knownTo);
  }

  private look(path: string): { known: Known; version?: string } {
    let place = path;
    let stamp: string | undefined;
    try {
      place = this.g.files.resolve(path);
      const { size, mtimeMs } = statSync(place);
      stamp = `${size} ${mtimeMs}`;
    } catch {
      // There is no file to lose. The tool says what is wrong with the path.
    }
    const known = this.files.get(place) ?? { seen: new Map(), changes: 0 };
    this.files.set(place, known);
    return { known, version: stamp && `${known.changes} ${stamp}` };
  }
}
