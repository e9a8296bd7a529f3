// A project's .env files hold its keys. To show one to the model takes a person, while a build or
// a test may load it.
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

/** What a command reads in order to print it, as opposed to `export $(cat .env)`. */
export function printed(steps: Step[]): Touch[] {
  const loaded = steps
    .filter((step) => /^(export|env|eval) /.test(typed(step)))
    .flatMap(({ words }) => words.filter((word) => word.unknown));
  const prints = (step: Step) =>
    step.program === "git" ? searches(step) : isReader(step.program) && !LISTS.test(step.program);
  return steps
    .filter((step) => prints(step) && !loaded.some(({ text }) => text.includes(typed(step))))
    .flatMap((step) => step.touches.filter((touch) => !touch.writes));
}

/** Whether a command searches folders, dotfiles included, and runs nothing that could need them. */
export const onlySearches = (steps: Step[]): boolean =>
  steps.every((step) => step.transparent || isReader(step.program)) &&
  steps.some((step) => step.program !== "git" && searches(step));
