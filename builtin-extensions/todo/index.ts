// Lets the model keep a to-do list that you can see.
import type { Glrs, Line, Span } from "glrs";

type Item = { text: string; status: "pending" | "active" | "done" };

const ENTRY = "todo";
/** The rows that the list may take above the status line. */
const ROWS = 6;
/** How many entries of the log are read at once. */
const PAGE = 500;

const LOOKS: Record<Item["status"], Span> = {
  pending: { text: "○" },
  active: { text: "◐", tone: "accent", bold: true },
  done: { text: "●", tone: "muted" },
};

const row = ({ text, status }: Item): Line => [
  { ...LOOKS[status], text: `${LOOKS[status].text} ${text}` },
];
const isOpen = ({ status }: Item): boolean => status !== "done";
const tally = (items: Item[]): string =>
  `${items.length - items.filter(isOpen).length} of ${items.length} done`;

export default (g: Glrs): void => {
  // A headless run has the tool too, so that resuming one way or the other keeps the cached prefix.
  if (g.mode === "cli") return;
  let items: Item[] = [];
  const restore = () => {
    let list: unknown;
    // From the end and a page at a time, since a long log is mostly on the disk.
    for (let to = g.session().events; to > 0 && !list; to -= PAGE) {
      const page = g.log(["custom"], { from: to - PAGE, to });
      list = page.filter(({ custom }) => custom === ENTRY).at(-1)?.data;
    }
    items = (list as Item[] | undefined) ?? [];
  };
  const keep = (next: Item[]) => {
    items = next;
    g.appendEntry(ENTRY, items);
  };
  g.on("session_start", restore);
  g.on("session_switch", restore);
  g.on("session_rewind", restore);
  g.on("session_erase", () => {
    items = [];
    return [ENTRY];
  });

  const item = {
    type: "object",
    properties: { text: { type: "string" }, status: { enum: Object.keys(LOOKS), type: "string" } },
    required: ["text", "status"],
  };
  g.tool<{ items: Item[] }>({
    name: "todo",
    description: "Replace the to-do list that the user sees. Keep one for work of many steps.",
    access: "read",
    inherit: false,
    input: {
      type: "object",
      properties: { items: { type: "array", maxItems: 100, items: item } },
      required: ["items"],
    },
    execute(input) {
      keep(input.items);
      if (g.mode === "tui" && !g.hasUI) g.print(items.map(row));
      return tally(items);
    },
    renderResult: (result, ok) => (ok ? [[{ text: result }]] : []),
  });

  // The call that set the list may have been folded into a summary since.
  g.prompt(() => (items.some(isOpen) ? `Your to-do list: ${JSON.stringify(items)}` : ""));
  g.footer(() => {
    const first = items.findIndex(isOpen);
    if (first < 0) return [];
    if (items.length <= ROWS) return items.map(row);
    const from = Math.min(first, items.length - ROWS + 1);
    const rest: Line = [{ text: `  ${tally(items)} · /todo shows all`, tone: "muted" }];
    return [...items.slice(from, from + ROWS - 1).map(row), rest];
  });
  g.command("todo", {
    description: "Show the to-do list; clear drops it",
    run(args) {
      if (args.toLowerCase() === "clear") keep([]);
      else if (args) throw new Error("use /todo or /todo clear");
      g.print(items.length > 0 ? items.map(row) : "The to-do list is empty.");
    },
  });
};
