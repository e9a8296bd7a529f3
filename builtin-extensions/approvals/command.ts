// /approvals.
import type { Glrs, Line, Picker } from "glrs";
import { show } from "./entries";
import type { Gate } from "./gate";
import type { List } from "./grants";
import { HINTS, MODES, type Mode } from "./schema";
import { believed, modeOf, type Rule, type Settings } from "./settings";

const USAGE = `/approvals [${MODES.join("|")}] | revoke NUMBER | undeny NUMBER | trust SERVER HINT… | untrust SERVER HINT…`;

const MEANINGS: Record<Mode, string> = {
  manual: "you approve every command and every change",
  write: "like manual, but files in the project change freely",
  assisted: "safe commands run, and you are asked about the rest",
  auto: "the model must first rework or justify what is risky",
  bypass: "only your entries and the floor stop anything",
};

export async function approvals(g: Glrs, gate: Gate, args: string): Promise<void> {
  const [word, ...rest] = args.split(/\s+/);
  const action = word.toLowerCase();
  const mode = MODES.find((name) => name === action);
  await gate.grants.load();
  if (mode && rest.length === 0) setMode(g, gate, mode);
  else if (action === "undeny" && rest.length === 1) await lift(g, gate, "deny", rest[0]);
  else if (action === "revoke" && rest.length === 1) await lift(g, gate, "allow", rest[0]);
  else if ((action === "trust" || action === "untrust") && rest.length > 1)
    trust(g, gate, action === "trust", rest);
  else if (action !== "") g.print(`Usage: ${USAGE}`, "warning");
  else {
    g.print(report(g, gate));
    if (g.hasUI) await pick(g, gate);
  }
}

export const picker = (settings: Settings): Picker => ({
  title: "Approvals",
  kind: "mode",
  current: modeOf(settings),
  choices: MODES.map((value) => ({ value, description: MEANINGS[value] })),
});

function setMode(g: Glrs, { settings }: Gate, mode: Mode): void {
  settings.chosen.mode = mode;
  g.print(
    `Approvals: ${mode}, until glrs exits. Now ${MEANINGS[mode]}.`,
    mode === "bypass" ? "warning" : "muted",
  );
}

async function pick(g: Glrs, gate: Gate): Promise<void> {
  const current = modeOf(gate.settings);
  const rows: Mode[] = MODES.filter((mode) => mode !== "write");
  const picked = await g.ask({
    title: `Who approves tool calls? Now: ${current}`,
    choices: rows.map((value) => ({ value, description: MEANINGS[value] })),
    initial: current === "write" ? "manual" : current,
  });
  const mode = rows.find((name) => name === picked);
  if (mode) setMode(g, gate, mode);
}

/** The refusals, in the order that numbers them. */
const refusals = ({ settings, grants }: Gate): Rule[] => [...settings.deny, ...grants.deny];

function report(g: Glrs, gate: Gate): Line[] {
  const { settings, grants } = gate;
  const mode = modeOf(settings);
  const row = (label: string, text: string): Line => [
    { text: label.padEnd(13), tone: "accent" },
    { text },
  ];
  const rule = ({ entry, origin }: Rule, index: number): Line => [
    { text: `  ${index + 1}. ${g.clip(g.reveal(show(entry)).replaceAll("\n", "␊"), 300)}` },
    { text: `  ${origin}`, tone: "muted" },
  ];
  const denied = refusals(gate);
  const servers = [...new Set([...settings.trust.keys(), ...settings.chosen.trust.keys()])];
  const hints = servers.map(
    (name) =>
      `${name === "*" ? "by default" : name}: ${believed(settings, name).join(", ") || "none"}`,
  );
  const counts = `${settings.allow.length + grants.allow.length} allow, ${denied.length} deny, ${settings.escalate.length} escalate`;
  return [
    row("Mode", `${mode}: ${MEANINGS[mode]}`),
    row("Rater", settings.rater ?? `${g.model()?.label ?? "none"} (the active model)`),
    row("Confinement", g.shell.confinement().tier),
    row("Entries", counts),
    row(
      "Approved",
      grants.allow.length > 0 ? "/approvals revoke NUMBER takes one back" : "nothing yet",
    ),
    ...grants.allow.map(rule),
    row("Refused", denied.length > 0 ? "/approvals undeny NUMBER lifts one" : "nothing"),
    ...denied.map(rule),
    row("MCP hints", hints.length > 0 ? hints.join("; ") : "none believed"),
    ...(grants.unreadable
      ? [[{ text: `Every call asks, as ${grants.unreadable}.`, tone: "warning" as const }]]
      : []),
  ];
}

async function lift(g: Glrs, gate: Gate, list: List, number: string): Promise<void> {
  const [noun, all] =
    list === "deny" ? ["refusal", refusals(gate)] : ["approval", gate.grants.allow];
  const rule = /^\d+$/.test(number) ? all[Number(number) - 1] : undefined;
  const grant = gate.grants[list].find((it) => it === rule);
  if (!rule) {
    g.print(`There is no ${noun} ${number}. /approvals lists ${all.length}.`, "warning");
  } else if (!grant) {
    g.print(
      `That refusal is in your config: remove it from approvals.deny in ${rule.origin}.`,
      "warning",
    );
  } else {
    await gate.grants.lift(list, grant);
    g.print(`Lifted the ${noun} of ${g.reveal(show(grant.entry))}.`);
  }
}

function trust(g: Glrs, { settings }: Gate, believes: boolean, [server, ...words]: string[]): void {
  const hintOf = (word: string) => HINTS.find((hint) => hint.toLowerCase() === word.toLowerCase());
  const unknown = words.find((word) => !hintOf(word));
  const servers = new Set<string>();
  g.events.emit("mcp:servers", servers);
  if (!servers.has(server)) {
    g.print(
      `"${server}" is not a key of mcpServers, which has: ${[...servers].join(", ") || "none"}.`,
      "warning",
    );
  } else if (unknown) {
    g.print(`"${unknown}" is not a hint. The hints are ${HINTS.join(", ")}.`, "warning");
  } else {
    const [named, before] = [words.map(hintOf), believed(settings, server)];
    const now = HINTS.filter((hint) => (named.includes(hint) ? believes : before.includes(hint)));
    settings.chosen.trust.set(server, now);
    g.events.emit("approvals:trust", { server });
    g.print(`Believed of ${server}, until glrs exits: ${now.join(", ") || "no hint"}.`);
    if (!believes)
      g.print(
        "An approval of a tool that now reads as more dangerous is withdrawn at its next call.",
      );
  }
}
