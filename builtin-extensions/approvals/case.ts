// A call that is in question, as the user is shown it.
import type { FileEdits, Glrs, Line, Tone } from "glrs";
import type { Round } from "./rater";
import type { Call, Subject } from "./subject";

export interface Case {
  call: Call;
  subject: Subject;
  reason: string;
  /** Set if the call may be allowed only this once. */
  onceOnly: boolean;
  /** Set if a lasting approval must let the command run unconfined. */
  unconfined: boolean;
  /** The refused attempts that led here, and how many there were in all. */
  negotiated?: { rounds: Round[]; attempts: number };
  signal: AbortSignal;
}

type Change = { path: string; before: string; after: string; note?: string };

const SHOWN_ROUNDS = 3;
const MAX_DIFF_BYTES = 200_000;
const DIFF_TONES: Record<string, Tone | undefined> = {
  "+": "success",
  "-": "danger",
  "@": "muted",
};

/** The call and why it is in question. A gutter keeps a model's text from passing for ours. */
export async function describeCase(g: Glrs, about: Case): Promise<Line[]> {
  const { call, subject, reason, negotiated } = about;
  const quoted = (label: string, text: string): Line => [
    { text: `${label}: `, tone: "warning" },
    { text: g.reveal(text).replaceAll("\n", "␊") },
  ];
  const lines = subject.shell ? numbered(g, subject.shell.command) : [];
  // A diff shows what a file holds, which is not for the log of an unattended run.
  if (!subject.shell && g.canAsk) lines.push(...(await inputOf(g, call, subject)));
  else if (!subject.shell) lines.push(quoted("Tool", call.name));
  // Of a long body, the full screen shows the start, and a plain terminal the end.
  lines.splice(g.hasUI ? 0 : lines.length, 0, quoted("Why", reason));
  if (typeof call.input.justification === "string" && subject.shell) {
    lines.push(quoted("The model says", g.clip(call.input.justification, 500)));
  }
  if (negotiated) {
    lines.push(quoted("Refused attempts", String(negotiated.attempts)));
    for (const round of negotiated.rounds.slice(-SHOWN_ROUNDS)) {
      lines.push(quoted(`  ${round.outcome}`, `${g.clip(round.command, 200)} · ${round.reason}`));
    }
  }
  return lines;
}

function numbered(g: Glrs, text: string): Line[] {
  const rows = g.reveal(text).split("\n");
  const width = String(rows.length).length;
  return rows.map((row, i) => [
    { text: `${String(i + 1).padStart(width)} │ `, tone: "muted" },
    { text: row },
  ]);
}

async function inputOf(g: Glrs, { name, input }: Call, { kind }: Subject): Promise<Line[]> {
  const tool = kind === "file" && name;
  if (tool === "read") return numbered(g, String(input.path));
  if (tool === "write" && typeof input.content === "string") {
    return diffOf(g, await overwriting(g, String(input.path), input.content), true);
  }
  if (tool !== "edit" || !Array.isArray(input.files)) {
    return numbered(g, JSON.stringify(input, null, 2));
  }
  const lines: Line[] = [];
  for (const { path, edits } of input.files as FileEdits[]) {
    for (const { old_string, new_string, replace_all } of edits) {
      const note = replace_all ? "every occurrence" : undefined;
      const change = { path, before: `${old_string}\n`, after: `${new_string}\n`, note };
      lines.push(...(await diffOf(g, change, false)));
    }
  }
  return lines;
}

async function overwriting(g: Glrs, path: string, after: string): Promise<Change> {
  const unseen = { path, before: "", after, note: "replaces all that it holds" };
  try {
    const { lines, more, image } = await g.files.read(path, { maxBytes: MAX_DIFF_BYTES });
    return more || image
      ? unseen
      : { path, before: lines.map((row) => `${row}\n`).join(""), after };
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? { ...unseen, note: "new" } : unseen;
  }
}

/** Unless the change is of the `whole` file, its line numbers say nothing, and are left out. */
async function diffOf(
  g: Glrs,
  { path, before, after, note }: Change,
  whole: boolean,
): Promise<Line[]> {
  const { hunks, cut } = await g.files.diff(before, after, { maxBytes: MAX_DIFF_BYTES });
  const heading: Line = [
    { text: g.reveal(path), bold: true },
    { text: note ? ` (${note})` : "", tone: "muted" },
  ];
  const row = (text: string): Line => [
    { text: "│ ", tone: "muted" },
    { text: !whole && text[0] === "@" ? "⋮" : text, tone: DIFF_TONES[text[0]] },
  ];
  const rest: Line = [{ text: "The rest of this change is too long to show.", tone: "warning" }];
  return [heading, ...g.reveal(hunks).split("\n").slice(0, -1).map(row), ...(cut ? [rest] : [])];
}
