// Gets the changes to review, from git, gh or stdin, in the form that the model reads.
import type { Glrs } from "glrs";
import { MAX_BYTES, paragraphs, TOO_LARGE, tagged, UsageError } from "./material";

export class NothingToReview extends Error {}

const MAX_UNTRACKED = 500;
const NOT_FOUND = 127;
const tooLarge = () =>
  new Error(`the diff ${TOO_LARGE}; review it in parts, with a range or paths`);

/** These keep git from running any program that a repository's config names. */
const GIT = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty"];

async function output(g: Glrs, args: string[], cwd = g.root): Promise<string> {
  const { code, stdout, stderr } = await g.shell.run('exec "$@"', {
    args,
    cwd,
    maxStdout: MAX_BYTES,
  });
  if (code === NOT_FOUND) throw new Error(`${args[0]} is not installed, or not on PATH`);
  if (code !== 0) throw new Error(`${args[0]} failed: ${g.clip(stderr.head.trim(), 600)}`);
  if (stdout.omitted > 0) throw tooLarge();
  return stdout.head;
}

async function mustBeRepository(g: Glrs): Promise<void> {
  await output(g, [...GIT, "rev-parse", "--show-toplevel"]).catch(({ message }: Error) => {
    throw new NothingToReview(`${message}\nWithout a repository, pipe a diff in, or use -f FILE.`);
  });
}

/** Starts each line of the new version with its number, which a model could not count out. */
function numbered(diff: string): string {
  let next = 0;
  const lines = diff.split(/\r?\n/).map((line) => {
    const sign = line[0];
    if (next > 0 && (sign === "+" || sign === " ")) return `${next++} ${line}`;
    if (sign === "@") next = Number(/\+(\d+)/.exec(line)?.[1] ?? 0);
    else if (sign !== "-" && sign !== "\\") next = 0;
    return line;
  });
  return tagged("diff", lines.join("\n"));
}

function some(changes: string, otherwise: string): string {
  if (!changes) throw new NothingToReview(`there is nothing to review: ${otherwise}`);
  return changes;
}

export function pipedDiff(text: string): string {
  if (text.length > MAX_BYTES) throw tooLarge();
  return numbered(text);
}

/** `words` are revisions and paths, as `git diff` takes them. */
export async function ranged(g: Glrs, words: string[]): Promise<string> {
  const option = words.find((word) => word.startsWith("-"));
  if (option) throw new UsageError(`unknown flag ${option}; see glrs review --help`);
  await mustBeRepository(g);
  const diff = await output(g, [...GIT, ...DIFF, ...words], g.places.cwd);
  return some(numbered(diff), `the diff of ${words.join(" ")} is empty`);
}

export async function uncommitted(g: Glrs): Promise<string> {
  await mustBeRepository(g);
  const git = (...args: string[]) => output(g, [...GIT, ...args]);
  // Before the first commit, all that is staged is new.
  const base = await git("rev-parse", "--verify", "HEAD").catch(() =>
    git("hash-object", "-t", "tree", "--stdin"),
  );
  const diff = await git(...DIFF, base.trim(), "--");
  const untracked = (await git("ls-files", "--others", "--exclude-standard"))
    .split("\n")
    .filter(Boolean)
    .map((name) => name.replace(/\\(["\\])|"/g, "$1"));
  if (untracked.length > MAX_UNTRACKED) {
    throw new Error(`over ${MAX_UNTRACKED} files are untracked; ignore some, or give a range`);
  }
  const blocks = [numbered(diff)];
  let size = diff.length;
  for (const path of untracked) {
    // Through the guards, since the user has not picked these files, and one may be a secret.
    const { content, failed } = await g.call("read", { path });
    if (failed) console.error(`Left out ${path}: ${content.split("\n")[0]}`);
    else blocks.push(tagged("new-file", content, path));
    size += content.length;
    if (size > MAX_BYTES) throw tooLarge();
  }
  return some(paragraphs(...blocks), "there are no uncommitted changes");
}

/** With no number, gh takes the pull request of the current branch. */
export async function pullRequest(g: Glrs, number: string): Promise<string> {
  const gh = (verb: string) => output(g, ["gh", "pr", verb, ...(number ? [number] : [])]);
  const [diff, about] = await Promise.all([gh("diff"), gh("view").catch(() => "")]);
  return paragraphs(
    tagged("pull-request", about),
    some(numbered(diff), "the pull request changes nothing"),
    "The files on disk may be from before this pull request.",
  );
}
