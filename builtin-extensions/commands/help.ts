import type { Glrs, Line, Loaded } from "glrs";
import { type Row, table } from "./table";

const TYPED: Row[] = [
  { label: "@path", value: "attach a file, a folder or an image" },
  { label: "!command", value: "run it yourself; the model does not see it" },
];

const PLAIN_KEYS = [
  { where: "At the prompt", keys: "↑/↓", description: "recall earlier messages" },
  { where: "At the prompt", keys: "Ctrl+C", description: "scrap the line, or leave" },
  { where: "During a turn", keys: "Q, Esc", description: "stop the turn" },
  { where: "During a turn", keys: "Ctrl+C", description: "stop the turn; again to force an exit" },
];

const bound = ({ key, ctrl, shift, description }: Loaded["keys"][number]) => ({
  where: "From extensions",
  keys: `${ctrl ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${key.charAt(0).toUpperCase()}${key.slice(1)}`,
  description,
});

const section = (title: string, rows: readonly Row[]): Line[] => [
  [],
  [{ text: title, tone: "prompt", bold: true }],
  ...table(rows, "accent", "muted").map((line) => [{ text: "  " }, ...line]),
];

export const help = (g: Glrs): void => {
  const loaded = g.inspect();
  const keys = g.hasUI ? [...g.ui.bindings(), ...loaded.keys.map(bound)] : PLAIN_KEYS;
  const keySections = [...new Set(keys.map((key) => key.where))].flatMap((where) =>
    section(
      `Keys: ${where.toLowerCase()}`,
      keys
        .filter((key) => key.where === where)
        .map((key) => ({ label: key.keys, value: key.description })),
    ),
  );
  const commands = loaded.commands
    .map(({ name, description }) => ({ label: `/${name}`, value: description }))
    .sort((a, b) => (a.label < b.label ? -1 : 1));
  // The commands come last, where they stay in view.
  g.print(
    [...keySections, ...section("In a message", TYPED), ...section("Commands", commands)].slice(1),
  );
};
