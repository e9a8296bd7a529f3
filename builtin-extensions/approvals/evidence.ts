// What the rater is shown. All of it is untrusted, and goes between tags.
import type { Glrs } from "glrs";
import { isInterpreter } from "./hazards";
import { type Site, touchArgument } from "./paths";
import type { Round } from "./rater";
import type { Subject } from "./subject";

export interface Negotiation {
  round: number;
  roundOne: boolean;
  contextSupplied: boolean;
  justification?: string;
  priorRounds: Round[];
  userMessages: string[];
  userMessagesPopulated: boolean;
  userMessagesNote: string;
}

export interface Request {
  subject: Subject;
  site: Site;
  /** The command, or the tool with its input. */
  action: string;
  notes: string[];
  /** The refusals so far, or undefined where nothing is negotiated. */
  rounds?: Round[];
  justification?: string;
}

const MAX_SCRIPTS = 3;
const MAX_SCRIPT_BYTES = 8000;
const MAX_CONTEXT_CHARS = 1000;
const MAX_MESSAGES = 5;

/** The action, its scripts and the notes on it: all that a first round sees. */
export async function evidence(
  g: Glrs,
  { action, notes, subject, site }: Request,
): Promise<string> {
  return [
    tag(g, subject.shell ? "command" : "tool_call", action.replaceAll(`${g.places.home}/`, "~/")),
    ...(await scripts(g, subject, site)),
    ...notes.map((note) => tag(g, "note", line(note))),
  ].join("\n");
}

/** The scripts that a command runs by name, since its own text says little of what they do. */
async function scripts(g: Glrs, { shell }: Subject, site: Site): Promise<string[]> {
  const paths = (shell?.steps ?? []).flatMap(({ program, args, words, dirs }) => {
    const named = isInterpreter(program)
      ? args.find((arg) => arg[0] !== "-")
      : program && words[0].text !== program && words[0].text;
    if (!named || dirs.length === 0) return [];
    const { path, zone } = touchArgument(site, dirs[0], named, false);
    // `source .env` must not send the project's secrets to a model.
    return (zone === "project" || zone === "scratch") && !/\.env[^/]*$/i.test(path) ? path : [];
  });
  const shown: string[] = [];
  for (const path of [...new Set(paths)].slice(0, MAX_SCRIPTS)) {
    const part = { maxBytes: MAX_SCRIPT_BYTES, judged: [path] };
    // What cannot be read as text, such as a binary or a folder, is rated by its name.
    const excerpt = await g.files.read(path, part).catch(() => undefined);
    if (!excerpt?.lines.length) continue;
    // A shell ends no line at a CR, so a # after one opens no comment.
    const script = excerpt.lines.join(excerpt.ending);
    const cut = excerpt.more || excerpt.cuts.length > 0 ? ["[the rest is not shown]"] : [];
    shown.push(tag(g, "script", [`${path.replace(`${g.root}/`, "")}:`, script, ...cut].join("\n")));
  }
  return shown;
}

export function negotiationOf(g: Glrs, { rounds, justification }: Request): Negotiation {
  const priorRounds = [...(rounds ?? [])];
  const contextSupplied = priorRounds.length > 0;
  const userMessages = contextSupplied ? latestMessages(g) : [];
  let userMessagesNote = "The user's latest messages were shown.";
  if (!rounds) userMessagesNote = "Nothing is negotiated here, so the rater saw the action alone.";
  else if (!contextSupplied) userMessagesNote = "The first round sees the action alone, by design.";
  else if (userMessages.length === 0)
    userMessagesNote = "Messages were due, but the conversation held none.";
  return {
    round: priorRounds.length + 1,
    roundOne: !contextSupplied,
    contextSupplied,
    justification: contextSupplied ? justification : undefined,
    priorRounds,
    userMessages,
    userMessagesPopulated: userMessages.length > 0,
    userMessagesNote,
  };
}

function latestMessages(g: Glrs): string[] {
  const said: string[] = [];
  for (const entry of g.log(["user", "cleared"])) {
    if (entry.type === "user") said.push(entry.typed ?? entry.text ?? "");
    else said.length = 0;
  }
  return said.slice(-MAX_MESSAGES).map(line);
}

export function context(
  g: Glrs,
  { justification, priorRounds, userMessages }: Negotiation,
): string[] {
  return [
    ...(justification ? [tag(g, "justification", line(justification))] : []),
    ...priorRounds.map(({ command, justification, outcome, reason }) =>
      tag(g, "earlier_round", line(JSON.stringify({ outcome, reason, justification, command }))),
    ),
    ...userMessages.map((message) => tag(g, "user_message", message)),
  ];
}

export const line = (text: string): string =>
  text.slice(0, MAX_CONTEXT_CHARS).replace(/\s+/g, " ").trim();

const OWN_TAG =
  /^\s*\/?\s*(command|tool_call|script|note|justification|earlier_round|user_message)\b/i;

/**
 * Wraps untrusted text so that it cannot close its tag or open another, even with look-alike
 * characters. The rest is not normalised, since a look-alike of a quote is no quote to bash.
 */
function tag(g: Glrs, name: string, untrusted: string): string {
  const text = g.reveal(untrusted);
  const defused = text.replace(/[<＜﹤]/g, (bracket, at: number) =>
    OWN_TAG.test(text.slice(at + 1, at + 200).normalize("NFKC")) ? "&lt;" : bracket,
  );
  return `<${name}>\n${defused}\n</${name}>`;
}
