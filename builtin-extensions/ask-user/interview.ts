import type { Choice, Glrs } from "glrs";

export type Question = { question: string; options: string[] };

const DISMISSED =
  "The user dismissed this question. Do not ask it again: use your judgement, and say what you assumed.";

const MORE: Choice[] = [
  { value: "own", label: "Something else…", description: "type your own answer" },
  { value: "note", label: "Add a note…", description: "pick an answer and say more" },
];

/** Asks in order, and stops at the first question that the user dismisses. */
export async function interview(g: Glrs, all: Question[], signal: AbortSignal): Promise<string> {
  const pairs: string[] = [];
  for (const [i, { question, options }] of all.entries()) {
    const title = all.length > 1 ? `${question} (${i + 1}/${all.length})` : question;
    const answer = await answerTo(g, title, options, signal);
    pairs.push(`Q: ${question}\n${answer === null ? DISMISSED : `A: ${answer}`}`);
    if (answer === null) break;
  }
  return pairs.join("\n\n");
}

/** Leaving a follow-up goes back to the question. */
async function answerTo(
  g: Glrs,
  title: string,
  options: string[],
  signal: AbortSignal,
): Promise<string | null> {
  const choices = options.map((label, i) => ({ value: `${i + 1}`, label }));
  const option = (value: string) => options[Number(value) - 1];
  const typed = async (body: string) => (await g.ask({ title, body, signal }))?.trim();
  for (;;) {
    const picked = await g.ask({ title, choices: [...choices, ...MORE], signal });
    if (picked === null) return null;
    if (picked === "own") {
      const answer = await typed("Your own answer:");
      if (answer) return answer;
    } else if (picked === "note") {
      const noted = await g.ask({
        title,
        body: "Pick the answer to add a note to.",
        choices,
        signal,
      });
      if (noted === null) continue;
      const note = await typed(`Your note on "${option(noted)}":`);
      if (note !== undefined) return note ? `${option(noted)} (${note})` : option(noted);
    } else {
      return option(picked);
    }
  }
}
