// Expands ;tests and other short words in a message, and completes them as you type.
import type { Glrs } from "glrs";

const SNIPPETS = new Map([
  ["tests", "Write a failing test first, then make it pass."],
  ["small", "Make the smallest change that works."],
]);

export default (g: Glrs) => {
  g.on("input", ({ text }) =>
    text.replace(/(?<!\S);(\w+)/g, (word, name) => SNIPPETS.get(name) ?? word),
  );
  g.autocomplete({
    sigil: ";",
    complete: (query) =>
      [...SNIPPETS]
        .filter(([name]) => name.startsWith(query))
        .map(([name, description]) => ({ name, description })),
  });
};
