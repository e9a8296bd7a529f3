// Changes a private file that other processes change too.
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** A draft that is this old was left by a process that died. */
const STALE_MS = 10_000;

/** Gives a file the text that `compose` makes. As in git, the draft is also the lock. */
export async function replace(file: string, compose: () => Promise<string>): Promise<void> {
  const draft = `${file}.lock`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  while (!claim(draft)) await new Promise((resolve) => setTimeout(resolve, 10));
  try {
    writeFileSync(draft, await compose(), { mode: 0o600 });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function claim(draft: string): boolean {
  try {
    writeFileSync(draft, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const made = statSync(draft, { throwIfNoEntry: false })?.mtimeMs;
    if (made && Math.abs(Date.now() - made) > STALE_MS) rmSync(draft, { force: true });
    return false;
  }
}
