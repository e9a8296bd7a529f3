// Tells the model, and the user where it matters, how confinement got in a command's way.
import type { Confined, Glrs } from "glrs";

const REFUSAL = new RegExp(
  "read-only file system|permission denied|operation not permitted|resource busy|" +
    "network is unreachable|resolve (host|proxy)|name resolution|name or service not known|" +
    "no such host|connection refused|(failed|n't|not) (to )?connect|cross-device link|" +
    "\\b(EROFS|EACCES|EPERM|ENETUNREACH|ENOTFOUND|EAI_AGAIN|ECONNREFUSED)\\b",
  "i",
);

export const ASK = 'run it again with "unconfined": true, and the user will be asked';

/** The model hears of each path in `apart` once. */
const told = new Set<string>();

/** Gives the notes to add to a command's output. A change to a protected path stops the turn. */
export function hindrances(g: Glrs, confined: Confined, output: string[]): string[] {
  const { tier, undone = [], stuck = [], claimed = [], apart = [], swept } = confined;
  if (undone.length + stuck.length > 0) {
    const facts = [
      "A confined command changed protected paths, so the turn was stopped.",
      undone.length > 0 && `Undone, with its versions kept as *.blocked: ${few(undone)}.`,
      stuck.length > 0 && `Could not be undone, and must be checked by hand: ${few(stuck)}.`,
    ];
    const message = facts.filter(Boolean).join(" ");
    g.print(g.reveal(message), "warning");
    g.abort();
    return [`[${message} If the change is wanted, ${ASK}.]`];
  }
  const notes: string[] = [];
  if (claimed.length > 0) {
    notes.push(`[The user changed ${few(claimed)} meanwhile. If that stopped it, run it again.]`);
  }
  const fresh = apart.filter((path) => !told.has(path));
  for (const path of fresh) told.add(path);
  if (fresh.length > 0) {
    notes.push(
      `[Only confined commands see their ${few(fresh)}: outside, another file has that name. ` +
        "To hand one on, copy it to a new name.]",
    );
  }
  if (swept) notes.push(`[What it left in the background was stopped. To keep that, ${ASK}.]`);
  if (tier !== "none" && output.some((text) => REFUSAL.test(text))) {
    const network = tier === "full" ? "no network but a loopback of its own" : "no network at all";
    notes.push(
      `[It ran confined: ${network}, no credentials, and no writing outside the project or to ` +
        `git's config and hooks. If that is what stopped it, ${ASK}.]`,
    );
  }
  return notes;
}

const few = (paths: string[]): string =>
  paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
