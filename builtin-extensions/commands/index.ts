// The slash commands that every session has.
import type { Glrs } from "glrs";

type Run = (g: Glrs, args: string) => unknown;

export default (g: Glrs): void => {
  const add = (name: string, description: string, load: () => Promise<Run>, duringTurn = true) =>
    g.command(name, { description, duringTurn, run: async (args) => (await load())(g, args) });
  const conversation = () => import("./conversation");
  const screen = () => import("./screen");

  if (g.readOnly) g.status(() => "chat, read-only");
  add("help", "List the commands and the keys", async () => (await import("./help")).help, false);
  add(
    "status",
    "Show the mode, the model and the usage",
    async () => (await import("./status")).status,
  );
  add("clear", "Erase the conversation for good", async () => (await conversation()).clear, false);
  add(
    "reasoning",
    "Show the latest thinking, or that of turn n",
    async () => (await conversation()).reasoning,
  );
  add("copy", "Copy the last answer", async () => (await conversation()).copy);
  add("verbose", "Open or fold the detail of tool calls", async () => (await screen()).verbose);
  add("mouse", "Switch mouse reporting on or off", async () => (await screen()).mouse);
  add("debug", "Show or hide the last model call", async () => (await import("./debug")).debug);
  for (const name of ["exit", "quit"]) {
    g.command(name, { description: "Leave glrs", duringTurn: false, run: g.shutdown });
  }
};
