// A to-do list that the model keeps, in the footer. It outlasts a resume.
import type { Glrs, Line } from "glrs";

type Item = { text: string; done: boolean };

const row = ({ text, done }: Item): Line => [
  { text: `${done ? "☑" : "☐"} ${text}`, tone: done ? "muted" : "accent" },
];

export default (g: Glrs) => {
  let items: Item[] = [];
  const restore = () => {
    items = (g.entries("todo").at(-1) as Item[] | undefined) ?? [];
  };
  g.on("session_start", restore);
  g.on("session_switch", restore);
  g.tool({
    name: "todo",
    description: "Replace your to-do list. Keep one for work of several steps.",
    input: g.z.object({
      items: g.z.array(g.z.object({ text: g.z.string(), done: g.z.boolean() })),
    }),
    access: "read",
    execute(input) {
      items = input.items;
      g.appendEntry("todo", items);
      return `${items.filter((item) => !item.done).length} left`;
    },
    renderResult: (result) => [[{ text: result }]],
  });
  g.footer(() => (items.every((item) => item.done) ? [] : items.map(row)));
};
