// How the tools look in the transcript: a line of summary, and a body that the screen folds.
// A renderer that returns no lines leaves the call to the screen, which suits an error.
import type { FileChange, Line, Tone } from "glrs";

/** The most that a result holds before its notes. */
export const MAX_CHARS = 29_000;

const DIFF_TONES: Record<string, Tone | undefined> = { "+": "success", "-": "danger" };

export const muted = (text: string): Line => [{ text, tone: "muted" }];

export const summary = (subject: string, note = ""): Line => [
  { text: subject },
  ...(note ? muted(` · ${note}`) : []),
];

/** The diffs that an edit or a write left as its data. */
export function diffs(_result: string, _ok: boolean, { data }: { data: unknown }): Line[] {
  if (!Array.isArray(data)) return [];
  const changes: FileChange[] = data;
  const sum = (key: "added" | "removed") => changes.reduce((n, { diff }) => n + diff[key], 0);
  const counts = sum("added") + sum("removed") ? `+${sum("added")} -${sum("removed")}` : "";
  const several = changes.length > 1;
  return [
    summary(several ? `${changes.length} files` : changes[0].path, counts),
    ...changes.flatMap(({ path, diff }) => [
      ...(several ? [[{ text: path, bold: true }]] : []),
      ...diffRows(diff.hunks),
      ...(diff.cut ? [muted("… the rest of the change is too long to show")] : []),
    ]),
  ];
}

/** Numbers a removed line as it was, and the others as they are now. */
function diffRows(hunks: string): Line[] {
  const rows: Line[] = [];
  let [before, after] = [0, 0];
  for (const line of hunks.split(/\r?\n/)) {
    const sign = line[0];
    if (sign === "@") {
      [before, after] = Array.from(line.matchAll(/[-+](\d+)/g), (start) => Number(start[1]));
      if (rows.length > 0) rows.push(muted("   ⋮"));
    } else if (sign === " " || DIFF_TONES[sign]) {
      const tone = DIFF_TONES[sign];
      const number = String(sign === "-" ? before : after).padStart(4);
      rows.push([...muted(`${number} `), { text: `${sign} ${line.slice(1)}`, tone, fill: !!tone }]);
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    }
  }
  return rows;
}
