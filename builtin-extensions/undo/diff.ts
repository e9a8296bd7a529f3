// /diff.
import type { Glrs, Line, RecordedChange, Tone } from "glrs";
import { count, gaps, relative } from "./report";
import { timeline } from "./timeline";

const MAX_FILES = 200;
const MAX_LINES = 2000;
const MAX_BYTES = 8 << 20;
const TONES: Record<string, Tone | undefined> = { "+": "success", "-": "danger", "@": "muted" };

export async function diff(g: Glrs, args: string): Promise<void> {
  const { applied } = timeline(g);
  const ids = applied.map(({ id }) => id);
  const all = await g.snapshots.diff(ids, { maxBytes: MAX_BYTES });
  const within = args && `${g.files.resolve(args).replaceAll("\\", "/")}/`;
  const files = all.files.filter(({ path }) => `${path}/`.startsWith(within));

  const lines: Line[] = [];
  let cut = files.length > MAX_FILES;
  for (const file of files.slice(0, MAX_FILES)) {
    const room = Math.max(MAX_LINES - lines.length, 0);
    const rows = file.diff.hunks.split("\n", room + 2).filter(Boolean);
    cut ||= file.diff.cut || rows.length > room;
    lines.push(heading(g, file));
    for (const text of rows.slice(0, room)) lines.push([{ text, tone: TONES[text[0]] }]);
  }
  const sum = (key: "added" | "removed") => files.reduce((n, { diff }) => n + diff[key], 0);
  const changed = count(new Set(files.map(({ path }) => path)).size);
  if (files.length === 0) {
    g.print(`This conversation has changed no file${args && ` at ${args}`}.`);
  } else {
    g.print([...lines, [{ text: `${changed} changed, +${sum("added")} -${sum("removed")}` }]]);
  }
  if (cut) g.print("Not all of it is shown. /diff PATH shows one file or folder.", "muted");
  for (const gap of gaps(all.missing, applied)) g.print(gap, "warning");
}

function heading(g: Glrs, { path, created, deleted, note, diff }: RecordedChange): Line {
  const counts = diff.added + diff.removed > 0 && `+${diff.added} -${diff.removed}`;
  const facts = [created && "new", deleted && "deleted", note, counts].filter(Boolean);
  return [
    { text: g.reveal(relative(g, path)), bold: true },
    { text: facts.map((fact) => ` · ${fact}`).join(""), tone: "muted" },
  ];
}
