import type { Glrs, Line, Span } from "glrs";
import { draw, MOVES, type Pose, WIDTH } from "./anglerfish";

const FRAME_MS = 140;
/** A smaller terminal needs its room for the conversation. */
const MIN_COLUMNS = 48;
const MIN_ROWS = 20;

const words = (g: Glrs, room: number): Span[] => {
  const { home, root } = g.places;
  const project = `${root}/`.startsWith(`${home}/`) ? `~${root.slice(home.length)}` : root;
  return [
    { text: "" },
    { text: g.readOnly ? "glrs chat (read-only)" : "glrs", tone: "prompt", bold: true },
    { text: g.clip(g.model()?.label ?? "no model yet: /model", room), tone: "muted" },
    { text: g.truncateHead(project, room - 1), tone: "muted" },
    { text: g.clip("/help for commands and keys", room), tone: "muted" },
  ];
};

/** Shows the banner until the first exchange. */
export const greet = (g: Glrs): void => {
  let frames: Pose[] = [];
  const advance = (): void => {
    frames.shift();
    if (frames.length > 0) setTimeout(advance, FRAME_MS);
  };
  const mount = g.ui.mount({
    placement: "header",
    render: (columns): Line[] => {
      if (g.session().turns > 0 || columns < MIN_COLUMNS || g.ui.rows() < MIN_ROWS) return [];
      const beside = words(g, columns - WIDTH - 4);
      const rows = draw(frames[0] ?? {}).map((row, i) => [
        ...row,
        { text: "   " },
        ...beside.slice(i, i + 1),
      ]);
      return [[], ...rows, []];
    },
    onClick: ({ column }) => {
      if (column > WIDTH || frames.length > 0) return;
      frames = [...(MOVES[Math.floor(Math.random() * MOVES.length)] ?? [])];
      setTimeout(advance, FRAME_MS);
    },
  });
  g.on("turn_start", mount.close);
};
