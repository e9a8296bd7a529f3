// Finding and listing stored sessions.
import type { Glrs, StoredSession } from "glrs";

export const turnsOf = ({ turns }: { turns: number }): string =>
  `${turns} turn${turns === 1 ? "" : "s"}`;

/** The local time, to the minute. */
export const when = (iso: string): string => {
  const date = new Date(iso);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace("T", " ");
};

export const fromHome = (g: Glrs, path: string): string =>
  `${path}/`.startsWith(`${g.places.home}/`) ? `~${path.slice(g.places.home.length)}` : path;

/** What tells a session from others, but for its title. It names a project other than this one. */
export const particulars = (g: Glrs, session: StoredSession): string => {
  const project = session.root === g.root ? "" : `  ${fromHome(g, session.root)}`;
  return `${when(session.updatedAt)}  ${turnsOf(session).padEnd(9)}${project}`;
};

export const rows = (g: Glrs, sessions: readonly StoredSession[]): string =>
  sessions.map((one) => `${one.id.padEnd(12)}  ${particulars(g, one)}  ${one.title}`).join("\n");

/** Takes an id or its start, in any letter case. One that fits no listed session passes as it is. */
export const fullId = (g: Glrs, typed: string): string => {
  const start = typed.replace(/^#(?=.)/, "").toLowerCase();
  const fitting = g.sessions().filter(({ id }) => id.toLowerCase().startsWith(start));
  const exact = fitting.find(({ id }) => id.length === start.length);
  if (!exact && fitting.length > 1) {
    throw new Error(`${fitting.length} ids start with "${typed}"; give more of it`);
  }
  return (exact ?? fitting[0])?.id ?? typed;
};
