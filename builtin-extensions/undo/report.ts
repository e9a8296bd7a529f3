// Says what became of the files.
import type { Glrs, Reverted } from "glrs";
import type { ChangeSet } from "./timeline";

export const count = (n: number): string => (n === 1 ? "1 file" : `${n} files`);

export const relative = (g: Glrs, path: string): string => {
  const root = `${g.root.replaceAll("\\", "/")}/`;
  return path.startsWith(root) ? path.slice(root.length) : path;
};

export function shown(g: Glrs, paths: string[], limit = 8): string {
  const names = paths.slice(0, limit).map((path) => g.reveal(relative(g, path)));
  return names.join(", ") + (paths.length > limit ? ` and ${paths.length - limit} more` : "");
}

export function report(g: Glrs, files: Reverted, sets: ChangeSet[]): void {
  const lines = [
    files.restored.length > 0 && `Restored ${shown(g, files.restored)}`,
    files.removed.length > 0 && `Removed ${shown(g, files.removed)}`,
    files.conflicts.length > 0 && `Kept as you have it: ${shown(g, files.conflicts)}`,
  ].filter(Boolean);
  const warnings = [...failures(g, files), ...gaps(files.missing, sets)];
  if (lines.length > 0) g.print(lines.join("\n"));
  if (warnings.length > 0) g.print(warnings.join("\n"), "warning");
  if (lines.length + warnings.length === 0) g.print("No file had to change.");
}

function failures(g: Glrs, { failed }: Reverted): string[] {
  const others = failed.filter(({ path }) => !path.endsWith("/.git/logs/HEAD"));
  const lines = [...new Set(others.map(({ reason }) => reason))].map((reason) => {
    const paths = others.filter((one) => one.reason === reason).map(({ path }) => path);
    return `Could not take back (${reason}): ${shown(g, paths)}`;
  });
  if (others.length < failed.length) lines.push("Commits and checkouts stay as they are in git.");
  return lines;
}

/** What the record of some change sets lacks. */
export function gaps(missing: number, sets: ChangeSet[]): string[] {
  const reason = sets.find(({ uncovered }) => uncovered)?.uncovered;
  const lines = reason ? [`What commands changed is unknown. No snapshot: ${reason}.`] : [];
  if (missing > 0) {
    const cause = "the record was pruned, or glrs ended before it was made";
    lines.push(`What ${missing} turn(s) changed is unknown: ${cause}.`);
  }
  return lines;
}
