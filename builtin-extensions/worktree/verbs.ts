// Reads the words after `wt`, and prints what came of them.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Glrs, TabChoices } from "glrs";
import { create } from "./create";
import { Repository, type Worktree, worktreeHome } from "./repository";
import { type Checked, check, remove } from "./safety";

const USAGE = `wt new [WORDS...] [--from BASE]  make a worktree on a new branch, and print its path
wt list [--all]                  list this repository's worktrees, or every repository's
wt doctor                        say which can be removed, and why the others cannot
wt rm NAME [--force]             remove one, and its branch if that is merged
wt clean [--dry-run] [--yes]     remove all that can be removed`;
const EXIT_USAGE = 2;

type Given = { words: string[]; flags: Map<string, string> };
type Verb = {
  flags: string[];
  words: [number, number];
  run: (g: Glrs, given: Given) => Promise<void>;
};

const ALIASES = new Map([
  ["create", "new"],
  ["ls", "list"],
  ["delete", "rm"],
]);
const VERBS = new Map<string, Verb>([
  ["new", { flags: ["--from"], words: [0, Infinity], run: make }],
  ["list", { flags: ["--all"], words: [0, 0], run: list }],
  ["doctor", { flags: [], words: [0, 0], run: doctor }],
  ["rm", { flags: ["--force"], words: [1, 1], run: rm }],
  ["clean", { flags: ["--dry-run", "--yes"], words: [0, 0], run: clean }],
]);

export async function wt(g: Glrs, args: string[]): Promise<void> {
  if (args[0] === "help" || args.includes("--help") || args.includes("-h")) return g.print(USAGE);
  const misused = (fault: string) => {
    g.warn(`${fault}\n${USAGE}`);
    if (g.mode === "cli") g.setExitCode(EXIT_USAGE);
  };
  const [name, ...rest] = !args[0] || args[0].startsWith("-") ? ["list", ...args] : args;
  const verb = VERBS.get(ALIASES.get(name) ?? name);
  if (!verb) return misused(`there is no wt ${name}`);

  const given: Given = { words: [], flags: new Map() };
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [flag, value] = word.startsWith("--from=") ? ["--from", word.slice(7)] : [word];
    if (!word.startsWith("-")) given.words.push(word);
    else if (!verb.flags.includes(flag)) return misused(`wt ${name} takes no ${word}`);
    else given.flags.set(flag, flag === "--from" ? (value ?? rest.shift() ?? "") : "");
  }
  if (given.flags.get("--from") === "") return misused("--from needs a branch, tag or commit");
  if (given.words.length < verb.words[0]) return misused(`wt ${name} needs a name`);
  if (given.words.length > verb.words[1]) return misused(`too many words for wt ${name}`);
  await verb.run(g, given);
}

export async function complete(g: Glrs, before: string[]): Promise<TabChoices> {
  if (before.length === 0) {
    const rows = USAGE.split("\n").map((row) => row.split(/ {2,}/));
    return rows.map(([form, description]) => ({ name: form.split(" ")[1], description }));
  }
  const name = ALIASES.get(before[0]) ?? before[0];
  if (before.at(-1) === "--from") {
    const listing = ["for-each-ref", "--format=%(refname:short)"];
    return (await (await Repository.open(g)).git(listing)).split("\n");
  }
  const trees = name === "rm" ? (await Repository.open(g)).linked : [];
  const names = trees.map(({ branch, path }) => ({ name: branch || path, description: path }));
  return [...names, ...(VERBS.get(name)?.flags ?? [])];
}

async function make(g: Glrs, { words, flags }: Given): Promise<void> {
  const made = await create(g, await Repository.open(g), words, flags.get("--from"));
  if (g.mode !== "cli") g.appendEntry("worktree", { ...made, createdAt: new Date().toISOString() });
  g.print(made.path);
}

async function list(g: Glrs, { flags }: Given): Promise<void> {
  if (!flags.has("--all")) {
    const { main, linked } = await Repository.open(g);
    return table(
      g,
      [main, ...linked].map((tree) => [labelOf(tree), tree.path]),
    );
  }
  const folders = (path: string) =>
    (existsSync(path) ? readdirSync(path, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .map((entry) => join(path, entry.name));
  const rows = folders(worktreeHome(g)).flatMap((repository) =>
    folders(repository)
      .filter((path) => existsSync(join(path, ".git")))
      .map((path) => [basename(repository), path]),
  );
  table(g, rows);
}

async function doctor(g: Glrs): Promise<void> {
  const repository = await Repository.open(g);
  const trees = await check(g, repository, repository.linked);
  table(
    g,
    trees.map((tree) => [labelOf(tree), tree.path, lastUse(tree), verdict(tree)]),
  );
}

async function rm(g: Glrs, { words: [name], flags }: Given): Promise<void> {
  const repository = await Repository.open(g);
  const named = (tree: Worktree) => [tree.branch, basename(tree.path), tree.path].includes(name);
  const found = repository.linked.filter(named);
  if (found.length === 0) {
    if (named(repository.main)) throw new Error(`${name} is the main checkout, which stays`);
    throw new Error(`there is no worktree ${name}: see wt list`);
  }
  if (found.length > 1) {
    throw new Error(`give the path, as ${name} fits ${found.map((it) => it.path).join(" and ")}`);
  }
  const force = flags.has("--force");
  const reasons = force ? [] : (await check(g, repository, found))[0].reasons;
  if (reasons.length > 0) {
    throw new Error(`${name} stays: ${reasons.join("; ")}. Pass --force to remove it anyway`);
  }
  await discard(g, repository, found[0], force);
}

async function clean(g: Glrs, { flags }: Given): Promise<void> {
  const repository = await Repository.open(g);
  const trees = await check(g, repository, repository.linked);
  const safe = trees.filter((tree) => tree.reasons.length === 0);
  if (safe.length === 0) return g.print("No worktree can be removed. wt doctor says why.");
  if (flags.has("--dry-run"))
    return g.print(safe.map((it) => `Would remove ${it.path}`).join("\n"));
  if (!flags.has("--yes")) {
    return g.print(
      `${safe.length} of ${trees.length} can be removed: pass --dry-run to see, or --yes.`,
    );
  }
  for (const tree of safe) {
    await discard(g, repository, tree, false).catch((error) => {
      g.warn(`${tree.path}: ${error.message}`);
      if (g.mode === "cli") g.setExitCode(1);
    });
  }
}

async function discard(
  g: Glrs,
  repository: Repository,
  tree: Worktree,
  force: boolean,
): Promise<void> {
  g.print(await remove(repository, tree, force));
  if (g.mode !== "cli") g.appendEntry("worktree:removed", { path: tree.path });
}

const labelOf = (tree: Worktree): string => tree.branch || "(no branch)";

const verdict = ({ reasons }: Checked): string =>
  reasons.length > 0 ? `stays: ${reasons.join("; ")}` : "can be removed";

function lastUse({ idleMs }: Checked): string {
  if (idleMs === undefined) return "no session";
  const hours = Math.floor(idleMs / 3_600_000);
  return `session ${hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`} ago`;
}

function table(g: Glrs, rows: string[][]): void {
  const width = (column: number) => Math.max(...rows.map((row) => row[column].length));
  const line = (row: string[]) => row.map((cell, i) => cell.padEnd(width(i))).join("  ");
  g.print(rows.map((row) => line(row).trimEnd()).join("\n") || "No worktrees. wt new makes one.");
}
