// `glrs history`.
import { parseArgs } from "node:util";
import type { Glrs, LogEntry, TabChoices } from "glrs";
import { markdown } from "./markdown";
import { fullId, rows } from "./stored";

const USAGE = `Usage:
  glrs history list [--limit N] [--json]          the newest conversations; by default 20
  glrs history search WORDS [--limit N] [--json]  those with a message that has all the words
  glrs history show ID [--json]                   one conversation, as Markdown
  glrs history resume ID [FLAGS]                  go on in it
  glrs history delete ID...                       remove it, and all that belongs to it`;

const EXCERPTS = 3;
const IDS_OFFERED = 30;

type Request = { words: string[]; limit: number; json: boolean };

class Misuse extends Error {}

const parse = (args: string[]): Request => {
  const options = { limit: { type: "string" }, json: { type: "boolean" } } as const;
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const { limit = "20", json = false } = values;
    if (!/^[1-9]\d{0,8}$/.test(limit)) throw new Error(`--limit takes a count, not "${limit}"`);
    return { words: positionals, limit: Number(limit), json };
  } catch (error) {
    throw new Misuse((error as Error).message);
  }
};

const idOf = (g: Glrs, words: string[]): string => {
  if (words.length !== 1 || !words[0]) throw new Misuse("give one id");
  return fullId(g, words[0]);
};

const printJson = (g: Glrs, items: readonly object[]): void => {
  if (items.length > 0) g.print(items.map((item) => JSON.stringify(item)).join("\n"));
};

const list = (g: Glrs, { words, limit, json }: Request): void => {
  if (words.length > 0) throw new Misuse(`list does not take "${words[0]}"`);
  const sessions = g.sessions({ limit });
  if (json) printJson(g, sessions);
  else if (sessions.length > 0) g.print(rows(g, sessions));
  else g.print("No conversation has been recorded.");
};

const excerpt = ({ type, text = "", calls = [] }: LogEntry, word: string): string => {
  const all = [text, ...calls.map(({ input }) => JSON.stringify(input))].join(" ");
  const from = Math.max(0, all.toLowerCase().indexOf(word.toLowerCase()) - 30);
  return `${type}: ${from > 0 ? "…" : ""}${all.slice(from, from + 110).replace(/\s+/g, " ")}`;
};

const search = (g: Glrs, { words, limit, json }: Request): void => {
  const matching = words.join(" ").split(/\s+/).filter(Boolean);
  if (matching.length === 0) throw new Misuse("give words to search for");
  let [found, read] = [0, 0];
  // A file may have the words in different messages, so more files than the limit may be needed.
  for (let asked = limit; found < limit; asked *= 8) {
    const sessions = g.sessions({ matching, limit: asked });
    for (; read < sessions.length && found < limit; read++) {
      const session = sessions[read];
      const hits = g.log(["user", "assistant", "tool", "title"], { session: session.id, matching });
      if (hits.length === 0) continue;
      found++;
      const excerpts = hits.slice(0, EXCERPTS).map((entry) => excerpt(entry, matching[0]));
      if (json) printJson(g, [{ ...session, excerpts }]);
      else g.print([rows(g, [session]), ...excerpts].join("\n  "));
    }
    if (sessions.length < asked) break;
  }
  if (found === 0 && !json) g.print("No message has all of those words.");
};

const show = (g: Glrs, { words, json }: Request): void => {
  const entries = g.log(undefined, { session: idOf(g, words) });
  if (json) printJson(g, entries);
  else g.print(entries.map(markdown).join("").trim());
};

const resume = (g: Glrs, [typed, ...flags]: string[]): void => {
  if (!typed) throw new Misuse("give an id, or pick one with glrs --resume");
  const id = idOf(g, [typed]);
  const chat = g.log(["custom"], { session: id }).some(({ custom }) => custom === "sessions:chat");
  g.relaunch([chat ? "chat" : "code", "--resume", id, ...flags]);
};

/** It takes only whole ids, since a slip cannot be taken back. */
const remove = async (g: Glrs, { words }: Request): Promise<void> => {
  if (words.length === 0) throw new Misuse("give an id");
  for (const id of words) {
    await g.deleteSession(id);
    g.print(`Deleted ${id}.`);
  }
};

export const history = async (g: Glrs, args: string[]): Promise<void> => {
  const action =
    args.length === 0 || args[0].startsWith("-") ? "list" : args.shift()?.toLowerCase();
  try {
    if (action === "help" || args[0] === "--help" || args[0] === "-h") g.print(USAGE);
    else if (action === "list") list(g, parse(args));
    else if (action === "search") search(g, parse(args));
    else if (action === "show") show(g, parse(args));
    else if (action === "resume") resume(g, args);
    else if (action === "delete") await remove(g, parse(args));
    else throw new Misuse(`there is no "${action}"`);
  } catch (error) {
    if (!(error instanceof Misuse)) throw error;
    g.setExitCode(2);
    throw new Error(`${error.message}\n${USAGE}`);
  }
};

export const complete = (g: Glrs, typed: string, [action, ...words]: string[]): TabChoices => {
  const rows = USAGE.split("\n").slice(1);
  const forms = rows.map((row) => {
    const [form, description] = row.trim().split(/ {2,}/);
    return { name: form.split(" ")[2], description, form };
  });
  if (!action) return forms;
  const form = forms.find(({ name }) => name === action.toLowerCase())?.form ?? "";
  const wantsId = form.includes("ID...") || (form.includes("ID") && words.length === 0);
  const ids = (wantsId ? g.sessions() : [])
    .filter(({ id }) => id.startsWith(typed))
    .slice(0, IDS_OFFERED)
    .map(({ id, title }) => ({ name: id, description: title }));
  return [...ids, ...(form.match(/--\w+/g) ?? [])];
};
