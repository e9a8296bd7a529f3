// The mode, which is kept in the session, and the tool by which the model asks to leave it.
import type { Glrs } from "glrs";
import { edit, review } from "./review";

/** `plan` is the latest draft while the mode is on, and after it the one that was accepted. */
type State = { on: boolean; plan?: string };

const ENTRY = "plan";
const TOOL = "propose_plan";

const RULES =
  `Plan mode is on: you can only read. Study the project, then call ${TOOL} with the steps, ` +
  "the files that they touch and how you will check the result.";

export class Planning {
  private state: State = { on: false };
  /** Set while the model has yet to hear that the user ended the mode. */
  private endedUnseen = false;

  constructor(private readonly g: Glrs) {
    g.filterTools((name, { access }) => (this.state.on ? access === "read" : name !== TOOL));
    g.status(() => (this.state.on ? "plan mode" : null));
    g.events.on("status", (rows) => {
      if (this.state.on) (rows as object[]).push({ label: "Plan mode", value: "on" });
    });
    g.prompt(() => this.reminder());
    // The draft goes with the conversation. The mode stays, and is recorded again by the next turn.
    g.on("session_erase", () => {
      this.state.plan = undefined;
      return [ENTRY];
    });
    // So too in a rewind.
    g.on("session_rewind", () => {
      const states = g.log(["custom"]).filter(({ custom }) => custom === ENTRY);
      const then = states.at(-1)?.data as State | undefined;
      if (this.state.on) this.set({ on: true, plan: then?.on ? then.plan : undefined });
    });
    g.on("turn_start", () => {
      if (this.state.on && g.entries(ENTRY).length === 0) this.set(this.state);
    });
    g.tool<{ plan: string }>({
      name: TOOL,
      description: "Show the user your plan. If they accept it, you get all your tools back.",
      access: "read",
      inherit: false,
      input: {
        type: "object",
        properties: { plan: { type: "string", minLength: 1, description: "In Markdown" } },
        required: ["plan"],
      },
      execute: ({ plan }, signal) => this.propose(plan, signal),
      renderCall: () => [[{ text: "" }]],
      renderResult: (result, ok, { data }) =>
        ok && typeof data === "string"
          ? [result.split(".")[0], ...data.split("\n")].map((text) => [{ text }])
          : [],
    });
  }

  restore(): void {
    this.state = (this.g.entries(ENTRY).at(-1) as State | undefined) ?? { on: false };
  }

  set(state: State): void {
    this.state = state;
    this.g.appendEntry(ENTRY, { ...state, at: Date.now() });
  }

  toggle(): Promise<void> {
    return this.command(this.state.on ? "off" : "on");
  }

  async command(args: string): Promise<void> {
    const { g } = this;
    const word = args.toLowerCase();
    if (word === "off") {
      this.endedUnseen ||= this.state.on;
      this.set({ on: false });
      g.print("Plan mode is off.");
    } else if (word === "accept") {
      const plan = this.draft();
      this.set({ on: false, plan });
      g.send(`Plan mode is over. Carry out this plan:\n\n${plan}`, { label: "/plan accept" });
    } else if (word === "edit") {
      this.set({ on: true, plan: await edit(g, this.draft()) });
      g.print(`${this.draft()}\n\n/plan accept carries it out.`);
    } else {
      if (!this.state.on) this.set({ on: true });
      if (args && word !== "on") g.send(args);
      else g.print("Plan mode is on: nothing changes until you accept a plan. /plan off ends it.");
    }
  }

  private draft(): string {
    if (!this.state.on || !this.state.plan) throw new Error("no plan is waiting");
    return this.state.plan;
  }

  private reminder(): string {
    const { on, plan } = this.state;
    const ended = this.endedUnseen;
    this.endedUnseen = false;
    if (on) return plan ? `${RULES} The draft so far:\n${plan}` : RULES;
    return ended ? "The user has ended plan mode." : "";
  }

  private async propose(proposed: string, signal: AbortSignal) {
    const { g } = this;
    this.set({ on: true, plan: proposed });
    if (!g.canAsk) {
      const content = "Saved, as nobody can be asked now. Give the plan as your answer, and stop.";
      return { content, data: proposed };
    }
    const { accepted, plan, feedback } = await review(g, proposed, signal);
    this.set({ on: !accepted, plan });
    const verdict = accepted
      ? "Accepted. Plan mode is over: carry it out now."
      : `Not accepted. ${feedback ? `Revise it: ${feedback}` : "Stop, and wait for the user."}`;
    const edited = plan === proposed ? "" : `\n\nThe user edited the plan. It now reads:\n${plan}`;
    return { content: verdict + edited, data: plan };
  }
}
