// Decides whether each tool call runs. docs/approvals.md and approval-rules.md describe it.
//
// subject.ts gathers the facts of a call, decide.ts judges them by the rules, and gate.ts acts on
// the decision. hearing.ts brings in the rater and the user, and bounds.ts holds what passes.
import type { Glrs } from "glrs";
import type { Gate, HostRequest } from "./gate";
import { MODES } from "./schema";
import { believed, DECISION, modeOf, readSettings } from "./settings";

export default (g: Glrs): void => {
  const settings = readSettings(g);
  let gate: Gate | undefined;
  const open = async (): Promise<Gate> => {
    const { Gate } = await import("./gate");
    gate ??= new Gate(g, settings);
    return gate;
  };

  g.guard((call, signal) =>
    gate ? gate.guard(call, signal) : open().then((it) => it.guard(call, signal)),
  );
  g.on("session_switch", () => {
    gate = undefined;
  });
  g.on("session_erase", () => {
    gate = undefined;
    return [DECISION];
  });
  g.on("turn_start", () => gate?.beginTurn());

  g.flag("approvals", {
    description: `Who approves tool calls: ${MODES.join(", ")}`,
    complete: () => MODES,
    run(value) {
      const mode = MODES.find((name) => name === value.toLowerCase());
      if (!mode) throw new Error(`"${value}" is not a mode; use one of ${MODES.join(", ")}`);
      settings.mode = mode;
    },
  });
  g.command("approvals", {
    description: "Show or change who approves tool calls",
    duringTurn: true,
    run: async (args) => (await import("./command")).approvals(g, await open(), args),
    picker: async () => (await import("./command")).picker(settings),
  });
  g.cli("approvals", {
    description: 'Tell what would decide a command: approvals explain "COMMAND"',
    run: async (args) => (await import("./explain")).explain(g, await open(), args),
    complete: (_, before) => (before.length === 0 ? ["explain"] : ["--json"]),
  });

  g.diagnose("Confinement", async () => (await import("./confine")).diagnose(g));
  g.status(() => modeOf(settings));
  g.events.on("status", (rows) =>
    (rows as object[]).push({ label: "Approvals", value: modeOf(settings) }),
  );
  g.events.on("approvals:believed", (payload) => {
    const { server, reply } = payload as { server: string; reply: (hints: string[]) => void };
    reply(believed(settings, server));
  });
  g.events.on("approvals:host", (payload) => {
    const request = payload as HostRequest;
    request.reply(open().then((it) => it.host(request)));
  });
};
