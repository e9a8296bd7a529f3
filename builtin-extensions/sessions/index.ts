// Starts, resumes, forks, names, searches and writes out conversations.
import type { Glrs } from "glrs";

export default (g: Glrs): void => {
  const commands = () => import("./commands");
  g.command("new", {
    description: "Start a new conversation, and keep this one to resume",
    duringTurn: false,
    run: async (message) => (await commands()).begin(g, message),
  });
  g.command("resume", {
    description: "Go on in a recorded conversation: pick one, or give its id",
    duringTurn: false,
    run: async (id) => (await commands()).resume(g, id),
  });
  g.command("fork", {
    description: "Go on in a copy of this conversation, with a name if you give one",
    duringTurn: false,
    run: async (name) => (await commands()).fork(g, name),
  });
  g.command("name", {
    description: "Show or set the name of this conversation",
    run: async (name) => (await commands()).rename(g, name),
  });
  g.command("session", {
    description: "Show this conversation's id and file",
    run: async () => (await commands()).describe(g),
  });
  g.cli("history", {
    description: "List, search, show, resume or delete recorded conversations",
    run: async (args) => (await import("./history")).history(g, args),
    complete: async (typed, before) => (await import("./history")).complete(g, typed, before),
  });
  g.flag("write-output-to-file", {
    short: "w",
    description: "write the conversation as Markdown to this file; true picks a name",
    run: async (name) => (await import("./transcript")).keepTranscript(g, name),
  });

  g.on("session_start", async ({ reason }) => {
    if (reason === "start" && g.canAsk && g.session().turns > 0) (await commands()).welcomeBack(g);
  });
  if (g.readOnly) {
    // So that `glrs history resume` can open it as the chat that it was.
    g.on("turn_start", () => {
      if (g.session().turns === 0) g.appendEntry("sessions:chat", true);
    });
  }
};
