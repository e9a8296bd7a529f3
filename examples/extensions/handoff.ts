// /handoff GOAL starts afresh, with a brief that the model writes for that goal.
import type { Glrs } from "glrs";

export default (g: Glrs) => {
  g.command("handoff", {
    description: "Go on from a short brief, in place of the history",
    duringTurn: false,
    async run(args) {
      const goal = args || (await g.ask({ title: "What comes next?" }));
      if (!goal) return;
      const prompt = `Brief a colleague who has seen none of this, and whose task is: ${goal}`;
      const { text } = await g.complete({ messages: g.history(), prompt });
      g.clear();
      g.send(`${text}\n\nYour task: ${goal}`, { label: `Handoff: ${goal}` });
    },
  });
};
