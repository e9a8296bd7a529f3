// Lets the model put multiple-choice questions to you.
import type { Glrs } from "glrs";
import type { Question } from "./interview";

const text = { type: "string", minLength: 1 };
const list = (items: object, maxItems: number) => ({ type: "array", minItems: 1, maxItems, items });

export default (g: Glrs): void => {
  if (!g.canAsk) return;
  g.tool<{ questions: Question[] }>({
    name: "ask_user",
    description: "Ask the user to decide what you cannot find out. They may also answer freely.",
    input: {
      type: "object",
      properties: {
        questions: list(
          {
            type: "object",
            properties: { question: text, options: list(text, 10) },
            required: ["question", "options"],
          },
          20,
        ),
      },
      required: ["questions"],
    },
    access: "read",
    execute: async ({ questions }, signal) =>
      (await import("./interview")).interview(g, questions, signal),
    renderCall: ({ questions }) => [[{ text: questions.map((it) => it.question).join(" · ") }]],
  });
};
