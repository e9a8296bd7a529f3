// The mascot: an anglerfish, which brings its own light into the depths.
import type { Line } from "glrs";

/** How a frame differs from the fish at rest. */
export type Pose = { eye?: string; lamp?: string; tail?: "up" | "down"; bubbles?: number };

export const WIDTH = 21;

const TAILS = {
  level: ["  ▄▄", "▄██ ", "▀██ ", "  ▀▀"],
  up: ["  ██", "▄██▀", "▀▀  ", "    "],
  down: ["    ", "▄▄  ", "▀██▄", "  ██"],
};

export const draw = ({ eye = "●", lamp = " ● ", tail, bubbles }: Pose): Line[] => {
  const fin = TAILS[tail ?? "level"];
  const body = (text: string) => ({ text, tone: "accent" }) as const;
  const lines: Line[] = [
    [body("  ╭─────╮           ")],
    [{ text: ` ${lamp}`, tone: "warning", bold: true }, body(` ▄▄██████▄▄ ${fin[0]}`)],
    [body("    ████"), { text: ` ${eye} `, tone: "prompt" }, body(`█████${fin[1]}`)],
    [body("    "), { text: "▾▾▾", tone: "prompt" }, body(`█████████${fin[2]}`)],
    [body(`    ▀▀███████▀▀ ${fin[3]}`)],
  ];
  return lines.map((line, row) => [{ text: row === bubbles ? "°" : " ", tone: "accent" }, ...line]);
};

export const MOVES: readonly (readonly Pose[])[] = [
  [{ eye: "─" }, {}, { eye: "─" }],
  [
    { lamp: " · " },
    { lamp: "(●)" },
    { lamp: "─✦─" },
    { lamp: "(●)" },
    { lamp: "─✦─" },
    { lamp: "(●)" },
  ],
  [{ tail: "up" }, {}, { tail: "down" }, {}, { tail: "up" }, {}, { tail: "down" }],
  [3, 2, 1, 0].map((bubbles) => ({ bubbles, eye: "^" })),
];
