// /undo, /rewind and /redo.
import type { Glrs, Reverted } from "glrs";
import { count, report, shown } from "./report";
import { note, type Turn, timeline, turns } from "./timeline";

const PARTS = ["both", "files", "conversation"] as const;
const CONFLICTS = ["keep", "overwrite"] as const;
const MAX_LISTED = 12;

/** What the user typed after the command. */
interface Wishes {
  turn?: number;
  part?: (typeof PARTS)[number];
  conflicts?: (typeof CONFLICTS)[number];
}

function read(args: string, takes: { turn?: boolean; part?: boolean }): Wishes {
  const wishes: Wishes = {};
  for (const typed of args.split(/\s+/).filter(Boolean)) {
    const word = typed.toLowerCase().replace(/^--/, "");
    const part = takes.part && PARTS.find((name) => name === word);
    const conflicts = CONFLICTS.find((name) => name === word);
    if (part) wishes.part = wishes.part && wishes.part !== part ? "both" : part;
    else if (conflicts) wishes.conflicts = conflicts;
    else if (takes.turn && /^\d+$/.test(word)) wishes.turn = Number(word);
    else {
      const known = [takes.turn ? "a turn's number" : [], takes.part ? PARTS : [], CONFLICTS];
      throw new Error(`"${typed}" is none of: ${known.flat().join(", ")}`);
    }
  }
  return wishes;
}

export async function undo(g: Glrs, args: string): Promise<void> {
  const wishes = read(args, { part: true });
  const all = turns(g);
  if (all.length === 0) return g.print("There is no turn to undo.");
  await goBack(g, all, { ...wishes, turn: all.length });
}

export async function rewind(g: Glrs, args: string): Promise<void> {
  const wishes = read(args, { turn: true, part: true });
  const all = turns(g);
  if (all.length === 0) return g.print("There is no turn to go back to.");
  if (wishes.turn === undefined) {
    const labels = all.map(({ text }, i) => `Turn ${i + 1}: ${gist(g, text)}`);
    if (!g.canAsk) return g.print([...labels, "Choose one with /rewind NUMBER."].join("\n"));
    const choices = labels.map((label, i) => ({ value: String(i + 1), label }));
    // The plain prompt numbers its choices, and those numbers should be the turns'.
    if (g.hasUI) choices.reverse();
    const picked = await g.ask({ title: "Go back to before which turn?", choices });
    if (picked === null) return;
    wishes.turn = Number(picked);
    wishes.part ??= await askPart(g, all[wishes.turn - 1]);
    if (!wishes.part) return;
  }
  await goBack(g, all, { ...wishes, turn: wishes.turn });
}

async function askPart(g: Glrs, turn: Turn): Promise<Wishes["part"]> {
  if (!timeline(g).applied.some(({ index }) => index > turn.index)) return "conversation";
  const answer = await g.ask({
    title: "Take back what?",
    choices: [
      { value: "both", label: "The files and the conversation", key: "b" },
      { value: "files", label: "Only the files", key: "f" },
      { value: "conversation", label: "Only the conversation", key: "c" },
    ],
  });
  return PARTS.find((part) => part === answer);
}

async function goBack(g: Glrs, all: Turn[], wishes: Wishes & { turn: number }): Promise<void> {
  const { part = "both" } = wishes;
  const turn = all[wishes.turn - 1];
  if (!turn) throw new Error(`give a turn from 1 to ${all.length}`);
  const sets =
    part === "conversation" ? [] : timeline(g).applied.filter(({ index }) => index > turn.index);
  const undid = sets.map(({ id }) => id);
  if (part === "files" && sets.length === 0) return g.print("There is no change to take back.");
  const files = await revert(g, undid, wishes);
  if (!files) return;
  const conversation = part !== "files" && (await g.rewind(turn.index));
  note(g, { undid, by: files.id, conversation });

  const what = conversation ? "Went back" : "Took the files back";
  g.print(`${what} to before turn ${wishes.turn}: ${gist(g, turn.text)}`);
  if (part !== "conversation") report(g, files, sets);
  const offered = conversation && turn.typed && g.canAsk;
  const first = offered ? "; first scrap the returned message with Ctrl+C" : "";
  g.print(`/redo takes this back${first}.`, "muted");
  if (offered) g.ui.setInput(turn.text);
}

export async function redo(g: Glrs, args: string): Promise<void> {
  const wishes = read(args, {});
  const last = timeline(g).undone.pop();
  if (!last) return g.print("There is nothing to redo.");
  const files = await revert(g, last.by ? [last.by] : [], wishes);
  if (!files) return;
  if (last.rewound !== undefined && !(await g.rewind(last.rewound))) {
    g.print("A turn has started, so the conversation stays as it is.", "warning");
  }
  note(g, { redid: true });
  g.print("Redone.");
  if (last.by) report(g, files, []);
}

/** Takes change sets back, having asked about the user's own edits. Undefined if they cancel. */
async function revert(g: Glrs, ids: string[], wishes: Wishes): Promise<Reverted | undefined> {
  const { conflicts } = await g.snapshots.revert(ids, { dryRun: true });
  const answer = conflicts.length === 0 ? "keep" : (wishes.conflicts ?? (await ask(g, conflicts)));
  if (answer !== "keep" && answer !== "overwrite") return void g.print("Nothing was changed.");
  if (!g.idle()) throw new Error("a turn has started, so nothing was changed");
  return g.snapshots.revert(ids, { overwrite: answer === "overwrite" ? conflicts : [] });
}

function ask(g: Glrs, conflicts: string[]): Promise<string | null> {
  const title = `${count(conflicts.length)} also changed outside this conversation`;
  if (!g.canAsk) {
    throw new Error(`${title}: ${shown(g, conflicts)}. Add "keep" or "overwrite" to the command`);
  }
  return g.ask({
    title,
    body: shown(g, conflicts, MAX_LISTED),
    choices: [
      { value: "keep", label: "Keep those as they are, and do the rest", key: "k" },
      { value: "overwrite", label: "Overwrite them too", key: "o" },
      { value: "cancel", label: "Change nothing", key: "c" },
    ],
  });
}

const gist = (g: Glrs, text: string): string =>
  g.clip(text.slice(0, 400).trim().replace(/\s+/g, " "), 48);
