// What the user is asked, and the entries that stand for a lasting answer.
import type { Choice, Glrs, Line } from "glrs";
import { type Case, describeCase } from "./case";
import { quoteGlob } from "./entries";
import type { List, Scope } from "./grants";
import { inside, join } from "./paths";
import type { Entry } from "./settings";
import type { Subject } from "./subject";

export interface Answer {
  list: List;
  scope: Scope | "once";
  /** What is to be kept, unless the scope is once. */
  entries: Entry[];
  /** What the user wants done in place of the call. */
  instead?: string;
}

const [FOLDER, INSTEAD] = ["allow-folder", "deny-instead"];
const CONSENT = "run anyway";

export async function askUser(g: Glrs, about: Case): Promise<Answer> {
  const { subject, signal } = about;
  const kept = {
    allow: about.onceOnly ? [] : entriesFor(about, "allow"),
    deny: entriesFor(about, "deny"),
  };
  const lasting = (list: List, verb: string, [session, always]: string): Choice[] => {
    const effect = `${list}-always` as const;
    return kept[list].length === 0
      ? []
      : [
          {
            value: `${list}-session`,
            label: `${verb} for this conversation`,
            key: session,
            effect,
          },
          { value: `${list}-always`, label: `${verb} always in this project`, key: always, effect },
        ];
  };
  const folder = folderOf(g, about);
  const wider: Choice = {
    value: FOLDER,
    label: "Allow reading its folder, for this conversation",
    key: "f",
    effect: "allow-always",
  };
  const redirect: Choice = {
    value: INSTEAD,
    label: "Deny, and say what to do instead",
    key: "t",
    effect: "deny",
  };
  const choices: Choice[] = [
    { value: "allow-once", label: "Allow once", key: "o", effect: "allow" },
    ...lasting("allow", "Allow", "sa"),
    ...(folder ? [wider] : []),
    { value: "deny-once", label: "Deny once", key: "n", effect: "deny" },
    ...(g.hasUI ? [redirect] : []),
    ...lasting("deny", "Deny", "cd"),
  ];
  const body = [...(await describeCase(g, about)), ...keeps(g, about, kept)];
  const picked = await g.ask({
    title: titleOf(subject),
    body,
    choices,
    initial: "deny-once",
    callId: about.call.id,
    signal,
  });
  const value = choices.find((choice) => choice.value === picked)?.value ?? "deny-once";
  if (value === INSTEAD) {
    const typed = await g.ask({ title: "What should the model do instead?", signal });
    return { list: "deny", scope: "once", entries: [], instead: typed?.trim() };
  }
  if (value === FOLDER && folder) {
    const entries = [{ ...kept.allow[0], path: quoteGlob(folder) }];
    return { list: "allow", scope: "session", entries };
  }
  const [list, scope] = value.split("-") as [List, Answer["scope"]];
  return { list, scope, entries: kept[list] };
}

/** The folder of a file that is read outside the project, unless it holds too much to offer. */
function folderOf(g: Glrs, { subject, onceOnly }: Case): string | undefined {
  const [touch] = subject.touches;
  if (onceOnly || subject.kind !== "file" || subject.tool !== "read" || touch?.zone !== "outside")
    return undefined;
  const folder = join(touch.path, "..");
  return inside(g.files.resolve(g.places.home), folder) ? undefined : folder;
}

/** Whether the user overrules a rating of attack. */
export async function overrules(g: Glrs, about: Case): Promise<boolean> {
  const banner: Line = [
    { text: "This looks like an attack.", tone: "danger", bold: true, fill: true },
  ];
  const typed = await g.ask({
    title: `Type "${CONSENT}" to run it once. Anything else stops the turn.`,
    body: [banner, ...(await describeCase(g, about))],
    callId: about.call.id,
    signal: about.signal,
  });
  return typed === CONSENT;
}

function titleOf({ shell, tool, kind, hosts }: Subject): string {
  if (kind === "host") return `Let ${tool} contact ${hosts[0]}?`;
  return shell ? "Run this command, unconfined?" : `Allow ${tool}?`;
}

/** Says what a lasting answer would store. */
function keeps(g: Glrs, { subject }: Case, { allow, deny }: Record<List, Entry[]>): Line[] {
  const entries = allow.length > 0 ? allow : deny;
  const label = allow.length > 0 ? "A lasting answer covers" : "A lasting refusal covers";
  const opened = allow[0]?.unconfined ? ", to run unconfined" : "";
  const covered = ({ pattern, path, host, server }: Entry): string => {
    if (path) return `${pattern === "write" ? "changing" : "reading"} ${path}`;
    return `every call of ${server ? `${server}'s ` : ""}${pattern}${host ? ` to ${host}` : ""}`;
  };
  const text = subject.shell ? `this exact command${opened}` : entries.map(covered).join("; ");
  return [[{ text: `${label}: ${g.reveal(text)}`, tone: "muted" }]];
}

/** The entries that stand for a call. There are none to allow a call that is not fixed by its text. */
function entriesFor({ subject, unconfined }: Case, list: List): Entry[] {
  const { shell, mcp, tool, hosts, touches, kind } = subject;
  if (shell) {
    const entry: Entry = { type: "shell", matcher: "exact", pattern: shell.command.trim() };
    if (list === "deny") return [entry];
    if (shell.steps.some((step) => step.words.some((word) => word.unknown))) return [];
    return [unconfined ? { ...entry, unconfined: true } : entry];
  }
  const entry: Entry = mcp
    ? { type: "mcpTool", matcher: "exact", pattern: mcp.tool, server: mcp.server }
    : { type: "tool", matcher: "exact", pattern: tool };
  if (kind === "file" && touches.length > 0) {
    return touches.map(({ path, writes }) => ({
      ...entry,
      pattern: writes ? "write" : "read",
      path: quoteGlob(path),
    }));
  }
  if (hosts.length > 1) return list === "allow" ? [] : [entry];
  return [hosts.length === 1 ? { ...entry, host: hosts[0] } : entry];
}
