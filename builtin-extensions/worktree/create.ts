// Makes a worktree on a new branch, and runs the project's hook in it.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Glrs } from "glrs";
import { local, onOrigin, type Repository, worktreeHome } from "./repository";

const HOOKS = [".glrs/hooks/wt_new", ".glorious/hooks/wt_new"];
const FETCH_TIMEOUT_MS = 60_000;
const HOOK_TIMEOUT_MS = 30 * 60_000;

export async function create(
  g: Glrs,
  repository: Repository,
  words: string[],
  from?: string,
): Promise<{ path: string; branch: string }> {
  const branch = slug(words) || generatedName();
  const path = join(worktreeHome(g), repository.name, branch);
  if ((await repository.existing([local(branch)])).length > 0) {
    throw new Error(`the branch ${branch} exists already: choose other words`);
  }
  if (existsSync(path)) throw new Error(`${path} exists already: choose other words`);
  const start = await startOf(g, repository, from ?? (await repository.trunk()));
  await repository.git(["worktree", "add", "--no-track", "-b", branch, "--", path, start], g.root);
  await runHook(g, repository, path).catch((error) => g.warn(`wt_new: ${error.message}`));
  return { path, branch };
}

function slug(words: string[]): string {
  const dashed = words
    .join(" ")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  return dashed.replace(/^-/, "").slice(0, 50).replace(/-$/, "");
}

function generatedName(): string {
  const now = new Date();
  const wall = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const time = wall.slice(2, 19).replace(/[-:]/g, "").replace("T", "-");
  return `wt-${time}-${Math.random().toString(36).slice(2, 5).padEnd(3, "0")}`;
}

/** Prefers origin's branch, freshly fetched, to a local branch, tag or commit. */
async function startOf(g: Glrs, repository: Repository, base: string): Promise<string> {
  if (/^[-+]|[\s:]/.test(base)) throw new Error(`"${base}" is no branch, tag or commit`);
  const name = base.replace(/^origin\//, "");
  const remotes = (await repository.git(["remote"])).split("\n");
  const shared = remotes.includes("origin") && !/^HEAD|[~^@]/.test(base);
  let failure = "";
  if (shared) {
    const fetch = [
      "fetch",
      "--quiet",
      "--no-recurse-submodules",
      "origin",
      `+${local(name)}:${onOrigin(name)}`,
    ];
    await repository.git(fetch, g.root, FETCH_TIMEOUT_MS).catch((error) => {
      failure = error.message;
    });
  }
  const [start] = await repository.existing(shared ? [onOrigin(name), base] : [base], g.root);
  if (!start) throw new Error(`there is no commit at ${base} to start from. ${failure}`.trim());
  if (failure && start !== base) g.warn(`origin/${name} may be out of date: ${failure}`);
  return start;
}

/** The hook comes with the checkout, so it is a stranger's code until the user says otherwise. */
async function runHook(g: Glrs, repository: Repository, path: string): Promise<void> {
  const hook = HOOKS.map((name) => join(path, name)).find((file) => existsSync(file));
  if (!hook) return;
  if ((statSync(hook).mode & 0o111) === 0) throw new Error(`not run: ${hook} is not executable`);
  const [first] = readFileSync(hook, "latin1").split("\n", 1);
  if (/^(\xef\xbb\xbf|\xff\xfe|\xfe\xff|#!.*\r)/.test(first)) {
    throw new Error(`not run: save ${hook} with LF line endings and no byte order mark`);
  }
  if (!g.trusted() && !(await agreed(g, hook))) {
    throw new Error(
      `not run, as the project is not trusted. Read ${hook} and run it yourself; \`glrs trust --folder\` lets it run from now on`,
    );
  }
  const { code, stdout, stderr } = await g.shell.run('"$1" "$2"', {
    args: [hook, path],
    cwd: path,
    env: { WORKTREE_DIR: path, REPO_NAME: repository.name },
    timeoutMs: HOOK_TIMEOUT_MS,
  });
  const said = [stdout, stderr].map(({ head, tail }) => head + tail).join("");
  if (code !== 0) throw new Error(`exit ${code}\n${g.truncateHead(said.trim(), 2000)}`.trim());
}

async function agreed(g: Glrs, hook: string): Promise<boolean> {
  if (!g.canAsk) return false;
  const { lines, ending, more, cuts } = await g.files.read(hook);
  if (more || cuts.length > 0) return false;
  const answer = await g.ask({
    title: "Run the project's wt_new hook? It can do all that you can.",
    body: g.reveal(lines.join(ending)),
    choices: [
      { value: "no", label: "No", key: "n" },
      { value: "yes", label: "Yes, this once", key: "y" },
    ],
  });
  return answer === "yes";
}
