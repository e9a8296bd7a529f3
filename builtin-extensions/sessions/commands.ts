// The slash commands.
import type { Glrs } from "glrs";
import { fromHome, fullId, particulars, rows, turnsOf, when } from "./stored";

/** How many conversations the picker holds, and how many are listed where nobody can pick. */
const PICKABLE = 1000;
const LISTED = 20;

export const welcomeBack = (g: Glrs): void => {
  const session = g.session();
  const about = [turnsOf(session), `begun ${when(session.createdAt)}`, g.model()?.label];
  g.print([
    [{ text: `Resumed ${session.id}: ${session.title}`, tone: "prompt", bold: true }],
    [{ text: about.filter(Boolean).join(" · ") }],
  ]);
};

const enter = async (g: Glrs, id?: string): Promise<void> => {
  if (!(await g.switchSession(id))) throw new Error("glrs is busy, or an extension refused");
};

/** This project's conversations come first. */
const pick = async (g: Glrs): Promise<string | null> => {
  const current = g.session().id;
  const others = g.sessions().filter(({ id, turns }) => id !== current && turns > 0);
  const ordered = [
    ...others.filter(({ root }) => root === g.root),
    ...others.filter(({ root }) => root !== g.root),
  ];
  if (ordered.length === 0) {
    g.print("There is no other conversation to resume.");
  } else if (!g.canAsk) {
    g.print(rows(g, ordered.slice(0, LISTED)));
    g.print("Go on in one with /resume ID.");
  } else {
    const choices = ordered.slice(0, g.hasUI ? PICKABLE : LISTED).map((session) => ({
      value: session.id,
      label: g.clip(session.title, 40),
      description: `${particulars(g, session)}  ${session.id}`.trim(),
    }));
    return g.ask({ title: "Resume which conversation?", choices });
  }
  return null;
};

export const resume = async (g: Glrs, typed: string): Promise<void> => {
  const id = typed ? fullId(g, typed) : await pick(g);
  if (id === g.session().id) {
    g.print("That is this conversation.");
  } else if (id) {
    await enter(g, id);
    welcomeBack(g);
  }
};

export const begin = async (g: Glrs, message: string): Promise<void> => {
  const { id, turns, file } = g.session();
  await enter(g);
  const back = file && turns > 0 ? ` /resume ${id} goes back.` : "";
  g.print(`This is a new conversation.${back}`);
  if (message) g.send(message);
};

export const fork = async (g: Glrs, name: string): Promise<void> => {
  const original = g.session();
  if (original.turns === 0) throw new Error("nothing has been said yet");
  const { id } = await g.forkSession();
  await enter(g, id);
  g.setSessionName(name || `${original.title.replace(/ \(fork\)$/, "")} (fork)`);
  g.print(`This is now the fork ${id}. /resume ${original.id} goes back to the original.`);
};

export const rename = (g: Glrs, name: string): void => {
  if (name) g.setSessionName(name);
  g.print(`This conversation is ${name ? "now " : ""}called "${g.session().title}".`);
};

export const describe = (g: Glrs): void => {
  const session = g.session();
  const facts = {
    Id: session.id,
    Name: session.title,
    Begun: when(session.createdAt),
    Size: `${turnsOf(session)}, ${session.events} entries`,
    File: session.file ? fromHome(g, session.file) : "none: it is not recorded",
  };
  g.print(
    Object.entries(facts).map(([label, text]) => [
      { text: label.padEnd(7) },
      { text, tone: "prompt" },
    ]),
  );
};
