// Gets the changes to review, from git, gh or stdin, in the form that the model reads.
import type { Glrs } from "glrs";
import { MAX_BYTES, paragraphs, TOO_LARGE, tagged, UsageError } from "./material";
import { newFile, readable, unquote } from "./readable";

export class NothingToReview extends Error {}

const MAX_UNTRACKED = 500;
const NOT_FOUND = 127;
const tooLarge = () =>
  new Error(`the diff ${TOO_LARGE}; review it in parts, with a range or paths`);

/** git runs unconfined here, so it must start no program that a repository names. */
const SETTINGS = [
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "safe.bareRepository=explicit",
  "core.quotePath=false",
  "diff.relative=false",
];
const DIFF = (
  "diff --no-ext-diff --no-textconv --no-color --ignore-submodules=dirty --submodule=short " +
  "--src-prefix=a/ --dst-prefix=b/"
).split(" ");

async function output(g: Glrs, args: string[], cwd = g.root): Promise<string> {
  const { code, stdout, stderr } = await g.shell.run('exec "$@"', {
    args,
    cwd,
    env: { GLRS_EMPTY: "" },
    maxStdout: MAX_BYTES,
  });
  if (code === NOT_FOUND) throw new Error(`${args[0]} is not installed, or not on PATH`);
  if (code !== 0) throw new Error(`${args[0]} failed: ${g.clip(stderr.head.trim(), 600)}`);
  if (stdout.omitted > 0) throw tooLarge();
  return stdout.head;
}

/** Gives a way to run git in a folder, with the repository's own filters turned off. */
async function gitIn(g: Glrs, cwd: string): Promise<(...args: string[]) => Promise<string>> {
  const command = ["git", ...SETTINGS.flatMap((setting) => ["-c", setting])];
  const git = (...args: string[]) => output(g, [...command, ...args], cwd);
  await git("rev-parse", "--show-toplevel").catch(({ message }: Error) => {
    throw new NothingToReview(`${message}\nWithout a repository, pipe a diff in, or use -f FILE.`);
  });
  for (const line of (await git("config", "--list", "--show-scope", "--name-only")).split("\n")) {
    const key = /^(?:local|worktree)\t(filter\..*)/s.exec(line)?.[1];
    // Unlike -c, this takes a key with = in it.
    if (key) command.push(`--config-env=${key}=GLRS_EMPTY`);
  }
  return git;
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

/** `found` is what there was before the guards saw it. */
function some(changes: string, found: string, otherwise: string): string {
  if (changes) return changes;
  const why = found ? "every changed file was left out" : otherwise;
  throw new NothingToReview(`there is nothing to review: ${why}`);
}

export function pipedDiff(text: string): string {
  if (text.length > MAX_BYTES) throw tooLarge();
  return numbered(text);
}

/** `words` are revisions and paths, as `git diff` takes them. */
export async function ranged(g: Glrs, words: string[]): Promise<string> {
  const option = words.find((word) => word.startsWith("-"));
  if (option) throw new UsageError(`unknown flag ${option}; see glrs review --help`);
  // The parser of flags has dropped the --, without which git does not know a deleted path.
  const dashes = process.argv.indexOf("--");
  const at = words.length - (process.argv.length - dashes - 1);
  const args = dashes < 0 || at < 0 ? words : [...words.slice(0, at), "--", ...words.slice(at)];
  const git = await gitIn(g, g.places.cwd);
  const diff = await git(...DIFF, ...args);
  return some(numbered(await readable(g, diff)), diff, `the diff of ${words.join(" ")} is empty`);
}

export async function uncommitted(g: Glrs): Promise<string> {
  const git = await gitIn(g, g.root);
  // Before the first commit, all that is staged is new.
  const base = await git("rev-parse", "--verify", "HEAD").catch(() =>
    git("hash-object", "-t", "tree", "--stdin"),
  );
  const diff = await git(...DIFF, base.trim(), "--");
  const untracked = (await git("ls-files", "--others", "--exclude-standard"))
    .split("\n")
    .filter(Boolean)
    .map(unquote);
  if (untracked.length > MAX_UNTRACKED) {
    throw new Error(`over ${MAX_UNTRACKED} files are untracked; ignore some, or give a range`);
  }
  const blocks = [numbered(await readable(g, diff))];
  let size = diff.length;
  for (const path of untracked) {
    const content = await newFile(g, path, MAX_BYTES - size);
    blocks.push(tagged("new-file", content, path));
    size += content.length;
    if (size > MAX_BYTES) throw tooLarge();
  }
  return some(paragraphs(...blocks), diff || untracked.join(), "there are no uncommitted changes");
}

/** With no number, gh takes the pull request of the current branch. */
export async function pullRequest(g: Glrs, number: string): Promise<string> {
  const gh = (verb: string) => output(g, ["gh", "pr", verb, ...(number ? [number] : [])]);
  const [diff, about] = await Promise.all([gh("diff"), gh("view").catch(() => "")]);
  return paragraphs(
    tagged("pull-request", about),
    some(numbered(await readable(g, diff)), diff, "the pull request changes nothing"),
    "The files on disk may be from before this pull request.",
  );
}
