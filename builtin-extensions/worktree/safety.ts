// Tells what removing a worktree would lose, and removes it.
import { basename, resolve } from "node:path";
import type { Glrs } from "glrs";
import { local, onOrigin, type Repository, SEPARATOR, type Worktree } from "./repository";

/** A worktree can go if it has no `reasons` to stay. `idleMs` is the age of its newest session. */
export type Checked = Worktree & { reasons: string[]; idleMs?: number };

const PROTECTED = ["main", "master", "next", "prerelease"];
/** The names of what tools make, and can make again. */
const GENERATED = (
  ".DS_Store node_modules __pycache__ .venv venv .tox target build _build dist out bin obj " +
  "coverage .next .nuxt .svelte-kit .turbo .gradle .cache"
).split(" ");
/** Succeeds if $1 is a link, calls itself a cache, holds no file, or is the same as $2. */
const EXPENDABLE =
  '[ -L "$1" ] || [ -f "$1/CACHEDIR.TAG" ] || diff -rq "$1" "$2" || ' +
  '{ found=$(find "$1" ! -type d) && [ -z "$found" ]; }';
const RECENT_MS = 7 * 24 * 3_600_000;

export async function check(
  g: Glrs,
  repository: Repository,
  trees: Worktree[],
): Promise<Checked[]> {
  const [trunk, sessions] = await Promise.all([repository.trunk(), g.sessions()]);
  const inside = (tree: Worktree, path: string) => `${path}/`.startsWith(`${tree.path}/`);
  const checked: Checked[] = [];
  for (const tree of trees) {
    const times = sessions
      .filter((it) => inside(tree, it.root))
      .map((it) => Date.parse(it.updatedAt));
    const idleMs = times.length > 0 ? Date.now() - Math.max(...times) : undefined;
    const work = await Promise.all(
      [unsaved(g, repository, tree), unmerged(repository, tree, trunk)].map((found) =>
        found.catch((error) => `it cannot be checked (${error.message})`),
      ),
    );
    const reasons = [
      isProtected(tree, trunk) && `${tree.branch} is a protected branch`,
      tree.locked && "it is locked",
      inside(tree, g.files.resolve(".")) && "you are in it",
      repository.linked.some((it) => it !== tree && inside(tree, it.path)) && "it holds a worktree",
      idleMs !== undefined && idleMs < RECENT_MS && "a session used it within 7 days",
      ...work,
    ];
    checked.push({ ...tree, idleMs, reasons: reasons.flatMap((reason) => reason || []) });
  }
  return checked;
}

const isProtected = ({ branch }: Worktree, trunk: string) => [...PROTECTED, trunk].includes(branch);

async function unsaved(g: Glrs, repository: Repository, tree: Worktree): Promise<string> {
  if (tree.missing) return "";
  // A confined command can enter any folder in the list, along with a config of its own making.
  const common = ["rev-parse", "--path-format=absolute", "--git-common-dir"];
  const [ours, its] = await Promise.all([
    repository.git(common),
    repository.git(common, tree.path),
  ]);
  if (its !== ours) return "it belongs to another repository";
  // Git must not enter a nested repository, whose config can run code. It refuses to remove one.
  const flags = ["--untracked-files=normal", "--ignored=matching", "--ignore-submodules=dirty"];
  const status = await repository.git(["status", "--porcelain", "-z", ...flags], tree.path);
  const entries = status.split(SEPARATOR).filter(Boolean);
  if (entries.some((entry) => !entry.startsWith("!! "))) return "it has uncommitted changes";

  // What is ignored, such as .env or a folder of data, may be the only copy.
  for (const entry of entries.map((entry) => entry.slice("!! ".length))) {
    if (GENERATED.includes(basename(entry))) continue;
    const args = [tree.path, repository.main.path].map((top) => resolve(top, entry));
    const { code } = await g.shell.run(EXPENDABLE, { args });
    const kind = entry.endsWith("/") ? "folder" : "file";
    if (code !== 0) return `its ignored ${kind} ${entry} has no copy in the main checkout`;
  }
  return "";
}

async function unmerged(repository: Repository, tree: Worktree, trunk: string): Promise<string> {
  const count = await repository.unmerged(tree.head, trunk);
  if (count === 0) return "";
  const commits = (n: number) => (n === 1 ? "1 commit" : `${n} commits`);
  const pushed = await repository.existing([onOrigin(tree.branch)]);
  if (pushed.length === 0) return `it has ${commits(count)} not in ${trunk}`;
  const unpushed = await repository.beyond(tree.head, pushed);
  return unpushed > 0
    ? `it has ${commits(unpushed)} not pushed`
    : `it is pushed, but not in ${trunk}`;
}

/** Returns what to tell the user. Commits outlast even a forced removal, on their branch. */
export async function remove(
  repository: Repository,
  tree: Worktree,
  force: boolean,
): Promise<string> {
  const trunk = await repository.trunk();
  const merged = (await repository.unmerged(tree.head, trunk)) === 0;
  const twice = force ? ["--force", "--force"] : []; // The second overrides a lock.
  await repository.git(["worktree", "remove", ...twice, "--", tree.path]);
  const removed = `Removed ${tree.path}`;
  if (!tree.branch) return merged ? removed : `${removed}; its last commit was ${tree.head}`;
  if (isProtected(tree, trunk)) return `${removed}; the branch ${tree.branch} stays`;
  // The branch may have gained a commit since the listing.
  if ((await repository.unmerged(local(tree.branch), trunk)) > 0) {
    return `${removed}; the branch ${tree.branch} stays, as it is not merged`;
  }
  await repository.git(["branch", "-D", "--", tree.branch]);
  return `${removed} and the branch ${tree.branch}`;
}
