// Lets the model keep notes on a project, which later sessions start with.
import { appendFile, mkdir, readFile } from "node:fs/promises";
import type { Glrs } from "glrs";

export default async (g: Glrs) => {
  const folder = `${g.places.data}/notes`;
  const file = `${folder}/${encodeURIComponent(g.root)}.md`;
  const notes = await readFile(file, "utf8").catch(() => "");
  if (notes) g.system(`Your notes on this project:\n${notes}`);
  g.tool<{ fact: string }>({
    name: "remember",
    description: "Note a fact about this project that later sessions should know.",
    input: { type: "object", properties: { fact: { type: "string" } }, required: ["fact"] },
    async execute({ fact }) {
      await mkdir(folder, { recursive: true });
      await appendFile(file, `- ${fact}\n`);
      return "Noted.";
    },
    renderCall: ({ fact }) => [[{ text: fact, italic: true }]],
  });
};
