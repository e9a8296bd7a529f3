// The commands that switch how the session is shown.
import type { Glrs } from "glrs";

/** Reads on or off. Without either, the setting flips. */
const wanted = (args: string, now: boolean): boolean => {
  const word = args.toLowerCase();
  if (word !== "" && word !== "on" && word !== "off") throw new Error("give on, off, or nothing");
  return word ? word === "on" : !now;
};

export const mouse = (g: Glrs, args: string): void => {
  if (!g.hasUI) g.print("Mouse reporting is unavailable on the plain surface.");
  else if (g.ui.mouse(wanted(args, g.ui.mouse())))
    g.print("Mouse reporting is on. Shift+drag selects text.");
  else g.print("Mouse reporting is off. Dragging selects text, and PgUp/PgDn scroll.");
};

/** Undefined until the plain surface first asks for detail. */
let printing: boolean | undefined;

/** The plain surface cannot redraw what it printed, so there detail starts with the next call. */
const printDetail = (g: Glrs, args: string): boolean => {
  const on = wanted(args, printing ?? false);
  if (printing === undefined) {
    g.on("tool_end", ({ name, input, result }) => {
      if (printing) g.print(`${name} ${JSON.stringify(input, null, 2)}\n${result}`);
    });
  }
  printing = on;
  return on;
};

export const verbose = (g: Glrs, args: string): void => {
  const on = g.hasUI ? g.ui.verbose(wanted(args, g.ui.verbose())) : printDetail(g, args);
  g.print(on ? "Tool calls are shown in full." : "Tool calls are folded.");
};
