// A project's .env files hold its keys. To show one to the model or to change it takes a person,
// while a build or a test may load it.
import type { Glrs } from "glrs";
import { quoteGlob } from "./entries";
import { typed } from "./parts";
import type { Site, Touch } from "./paths";
import { isReader, searches } from "./readers";
import type { Step } from "./subject";

/** The endings of those that are made to be shared. */
const SAMPLES = ["example", "sample", "template", "dist", "defaults", "schema"];
const SAMPLE = new RegExp(`\\.(${SAMPLES.join("|")})$`, "i");

export const isDotenv = (path: string): boolean =>
  /(^|\/)\.env(\.[^/]*)?$/i.test(path) && !SAMPLE.test(path);

/** The same files, for a search to leave out. */
export const DOTENV_GLOBS = [".env", ".env.*", ...SAMPLES.map((ending) => `!.env*.${ending}`)];

/** A folder of that name is a virtual environment, and a file that is yet to be made has no keys. */
export function protectDotenv(touches: Touch[], { exists }: Site): void {
  for (const touch of touches) {
    const { named, path } = touch;
    if ((isDotenv(named) || isDotenv(path)) && exists(path) && !exists(`${path}/.`))
      touch.zone = "protected";
  }
}

/** The readers that tell of a file without showing what is in it. */
const LISTS = /^(echo|printf|ls|find|fd|tree|stat|file|du|wc|realpath|readlink|test|\[)$/;

const prints = (step: Step): boolean =>
  step.program === "git"
    ? searches(step) || step.args.includes("blame")
    : isReader(step.program) && !LISTS.test(step.program);

/** What a command changes, and what it reads in order to print it, as opposed to `export $(cat .env)`. */
export function shownOrChanged(steps: Step[]): Touch[] {
  const loaded = steps
    .filter((step) => /^(export|env|eval) /.test(typed(step)))
    .flatMap(({ words }) => words.filter((word) => word.unknown));
  return steps.flatMap((step) =>
    prints(step) && !loaded.some(({ text }) => text.includes(typed(step)))
      ? step.touches
      : step.touches.filter((touch) => touch.writes),
  );
}

/** Whether a step may print an ignored file that it does not name. */
const roams = (step: Step): boolean =>
  step.program === "git"
    ? step.args.some((arg) => /^--no-(exc|in)/.test(arg))
    : searches(step) || (prints(step) && step.words.some((word) => word.unknown));

/** Whether a command may come across .env files, and runs nothing that could need them. */
export const onlySearches = (steps: Step[]): boolean =>
  steps.some(roams) &&
  steps.every(
    (step) =>
      isReader(step.program) ||
      step.words.length === 0 ||
      /^(for|read|xargs)(\s|$)/.test(step.words[0].text) ||
      steps.some(({ outer }) => outer === step),
  );

/** The globs of the files to hide from a command that only searches. */
export async function dotenvFiles(g: Glrs, steps: Step[], site: Site): Promise<string[]> {
  // Landlock alone would let nothing be made beside a hidden file.
  const writes = steps.some(({ touches }) =>
    touches.some((it) => it.writes && it.zone === "project"),
  );
  if (writes && g.shell.confinement().tier !== "full") return [];
  const list = (ignored: boolean) =>
    g.files.list({ glob: ".[eE][nN][vV]*", dotfiles: true, ignored });
  // Git would take a hidden file that it tracks for a damaged one.
  const spared = steps.some(({ program }) => program === "git") ? await list(false) : [];
  return (await list(true))
    .filter((path) => isDotenv(path) && !spared.includes(path))
    .map((path) => `${site.root}/${path}`)
    .filter((path) => !site.exists(`${path}/.`))
    .map(quoteGlob);
}
