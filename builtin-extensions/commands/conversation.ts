// The commands that read or erase what was said.
import type { Glrs } from "glrs";

export const clear = async (g: Glrs): Promise<void> => {
  if ((await g.erase()) === "busy") {
    throw new Error("messages still wait; send them with Enter, or take them back with Alt+↑");
  }
  g.print("The conversation is erased.");
};

/** The thinking of each turn, with "" for one that had none. */
const thoughts = (g: Glrs): string[] => {
  const turns: string[][] = [];
  for (const entry of g.log(["user", "assistant"])) {
    if (entry.type === "user" && !entry.steer) turns.push([]);
    else if (entry.reasoning?.trim()) turns[turns.length - 1]?.push(entry.reasoning.trim());
  }
  return turns.map((steps) => steps.join("\n\n"));
};

export const reasoning = (g: Glrs, args: string): void => {
  const turns = thoughts(g);
  if (args && !(/^\d+$/.test(args) && Number(args) >= 1 && Number(args) <= turns.length)) {
    throw new Error(
      turns.length > 0 ? `give a turn from 1 to ${turns.length}` : "there is no turn yet",
    );
  }
  const turn = args ? Number(args) : turns.map(Boolean).lastIndexOf(true) + 1;
  const thought = turns[turn - 1];
  if (!thought) {
    g.print(
      args
        ? `The model showed no thinking in turn ${turn}.`
        : "The model has shown no thinking yet.",
    );
    return;
  }
  g.print([[{ text: `Thinking in turn ${turn}`, tone: "prompt", bold: true }]]);
  g.print(thought);
};

export const copy = (g: Glrs): void => {
  const answers = g.log(["assistant"]).filter((entry) => entry.text?.trim());
  const answer = answers.pop()?.text?.trim();
  if (!answer) {
    g.print("There is no answer to copy yet.");
    return;
  }
  g.ui.copy(answer);
  g.print("Copied the last answer.");
};
