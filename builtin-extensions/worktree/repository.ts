// What git knows of a repository and its worktrees. Nothing is recorded anywhere else.
import { basename, join, resolve } from "node:path";
import type { Glrs } from "glrs";

/** `branch` is "" on a detached HEAD. `missing` says that the folder is gone. */
export type Worktree = {
  path: string;
  branch: string;
  head: string;
  locked: boolean;
  missing: boolean;
};

/** Stands for the NUL bytes of `git -z`, which a command's output cannot hold. */
export const SEPARATOR = "\x1f";
const GIT = `set -o pipefail; git -c core.fsmonitor=false "$@" | tr '\\0' '\\037'`;
const TIMEOUT_MS = 10 * 60_000;

/** The folder that holds every repository's worktrees. */
export function worktreeHome(g: Glrs): string {
  const { GLRS_DIR, GLORIOUS_DIR } = process.env;
  return resolve(g.places.cwd, GLRS_DIR || GLORIOUS_DIR || join(g.places.home, ".glrs/worktrees"));
}

export class Repository {
  main!: Worktree;
  linked: Worktree[] = [];

  private constructor(private readonly g: Glrs) {}

  static async open(g: Glrs): Promise<Repository> {
    const repository = new Repository(g);
    const listing = await repository.git(["worktree", "list", "--porcelain", "-z"], g.root);
    [repository.main, ...repository.linked] = listing
      .split(SEPARATOR.repeat(2))
      .filter(Boolean)
      .map(parse);
    return repository;
  }

  get name(): string {
    return basename(this.main.path);
  }

  /** Returns git's output, or throws its complaint. */
  async git(args: string[], cwd = this.main.path, timeoutMs = TIMEOUT_MS): Promise<string> {
    const run = await this.g.shell.run(GIT, {
      args,
      cwd,
      timeoutMs,
    });
    if (run.code === 0) return run.stdout.head.trimEnd();
    if (run.code === 127 && /git: .*not found/.test(run.stderr.head)) {
      throw new Error("git is not installed, or not on PATH");
    }
    const said = run.timedOut ? "it took too long" : run.stderr.head.trim().replace(/^fatal: /, "");
    throw new Error(`git ${args[0]}: ${said}`);
  }

  /** Those of the revisions that name a commit, in the same order. */
  async existing(revisions: string[], cwd = this.main.path): Promise<string[]> {
    const stdin = revisions.map((name) => `${name}^{commit}\n`).join("");
    const { stdout } = await this.g.shell.run("git cat-file --batch-check", { stdin, cwd });
    const found = stdout.head.split("\n");
    return revisions.filter((_, i) => / commit \d+$/.test(found[i] ?? ""));
  }

  /** The branch that work is merged into. */
  async trunk(): Promise<string> {
    const pointer = ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"];
    const remote = await this.git(pointer).catch(() => "");
    const usual = ["main", "master"];
    const candidates = [remote, ...usual.map(onOrigin), ...usual.map(local)].filter(Boolean);
    const [found] = await this.existing(candidates);
    return found?.replace(/^refs\/(heads|remotes\/origin)\//, "") ?? (this.main.branch || "HEAD");
  }

  /** Counts the commits of `tip` that are on neither copy of `branch`: origin's or the local one. */
  async unmerged(tip: string, branch: string): Promise<number> {
    return this.beyond(tip, await this.existing([onOrigin(branch), local(branch)]));
  }

  async beyond(tip: string, others: string[]): Promise<number> {
    return Number(await this.git(["rev-list", "--count", tip, "--not", ...others, "--"]));
  }
}

export const onOrigin = (branch: string): string => `refs/remotes/origin/${branch}`;
export const local = (branch: string): string => `refs/heads/${branch}`;

function parse(record: string): Worktree {
  const lines = record.split(SEPARATOR);
  const field = (key: string) =>
    lines.find((it) => `${it} `.startsWith(`${key} `))?.slice(key.length + 1);
  return {
    path: field("worktree") ?? "",
    branch: field("branch")?.replace("refs/heads/", "") ?? "",
    head: field("HEAD") ?? "",
    locked: field("locked") !== undefined,
    missing: field("prunable") !== undefined,
  };
}
