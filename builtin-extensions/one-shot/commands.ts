// What each command makes of its arguments.
import type { Glrs } from "glrs";
import { NothingToReview, pipedDiff, pullRequest, ranged, uncommitted } from "./changes";
import { gather, load, paragraphs, UsageError } from "./material";
import { passMark, review } from "./review";

type Flags = Record<string, string[]>;
type Command = (g: Glrs, args: string[], flags: Flags) => Promise<unknown>;

const COMMANDS = {
  async ask(g, words, { file }) {
    const material = await gather(g, file, await g.stdin());
    const question = words.join(" ").trim();
    if (!question && !material.attached) throw new UsageError("give a question, -f FILE or stdin");
    return g.run({ ...material, prompt: question || "Respond to this.", readOnly: true });
  },

  async exec(g, paths, { file, message }) {
    if (paths.length > 1) throw new UsageError("give one prompt file; -f attaches others");
    const script = paths.length > 0 ? (await load(g, paths[0])).text : undefined;
    // A prompt file may be a program, whose first line names glrs.
    const prompt = paragraphs(script?.replace(/^#!.*/, "").trim() ?? "", ...message).trim();
    if (!prompt && script !== undefined) throw new UsageError(`${paths[0]} has no prompt in it`);
    const piped = (await g.stdin()).trim();
    if (!prompt && !piped) throw new UsageError("give a prompt file, -m TEXT or stdin");
    return g.run({ ...(await gather(g, file, prompt && piped)), prompt: prompt || piped });
  },

  async review(g, range, flags) {
    const pass = passMark(flags.pass);
    const piped = await g.stdin();
    const material = await gather(g, flags.file, range.length > 0 ? piped : "");
    let changes: string;
    if (range.length > 0) changes = await ranged(g, range);
    else if (piped.trim()) changes = pipedDiff(piped);
    else {
      changes = await uncommitted(g).catch((error) => {
        // Then the files are what is to be reviewed.
        if (error instanceof NothingToReview && material.attached) return "";
        throw error;
      });
    }
    return review(g, changes, material, { pass, ...wishes(flags) });
  },

  async pr(g, args, flags) {
    const pass = passMark(flags.pass);
    const number = args.join(" ").replace(/^#/, "");
    if (!/^\d*$/.test(number)) throw new UsageError(`"${number}" is not a pull request's number`);
    const material = await gather(g, flags.file, await g.stdin());
    return review(g, await pullRequest(g, number), material, { pass, ...wishes(flags) });
  },
} satisfies Record<string, Command>;

const wishes = ({ json, message }: Flags) => ({
  json: json.at(-1) === "true",
  focus: paragraphs(...message),
});

export async function run(g: Glrs, name: keyof typeof COMMANDS, args: string[], flags: Flags) {
  try {
    await COMMANDS[name](g, args, flags);
  } catch (error) {
    if (error instanceof UsageError) g.setExitCode(2);
    throw error;
  }
}
