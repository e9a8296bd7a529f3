// The parts of a git repository that a confined command needs, and those that would make git run
// code for it later.
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { inside, join } from "./paths";

export function repository(root: string): { write: string[]; protect: string[] } {
  const dotGit = `${root}/.git`;
  if (existsSync(dotGit) && lstatSync(dotGit).isDirectory()) {
    // With a HEAD in it, git could be brought to take the root itself for the git folder.
    const head = existsSync(`${root}/HEAD`) ? [] : [`${root}/HEAD`];
    return { write: [], protect: [...head, ...steering(dotGit, root)] };
  }
  const shared = sharedFolder(root);
  if (!shared) return { write: [], protect: [dotGit] };
  return { write: [shared], protect: [dotGit, ...steering(shared, root)] };
}

/**
 * The git folder of a linked work tree or a submodule. It counts only if it names the project in
 * turn, since a .git file out of an archive could point anywhere.
 */
function sharedFolder(root: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(read(`${root}/.git`))?.[1];
  if (!named) return undefined;
  const git = join(root, named);
  const linked = /\/worktrees\/[^/]+$/.exec(git);
  if (linked && join(git, read(`${git}/gitdir`)) === `${root}/.git`) {
    const common = git.slice(0, linked.index);
    return existsSync(`${common}/objects`) ? common : undefined;
  }
  const trees = values(read(`${git}/config`), "worktree");
  return !inside(root, git) && trees.some((it) => join(git, it) === root) ? git : undefined;
}

/** What decides, in a git folder, which programs git runs. */
function steering(git: string, root: string): string[] {
  const config = read(`${git}/config`);
  const relative = (path: string) => path[0] !== "~";
  const named = [
    ...values(config, "hooksPath")
      .filter(relative)
      .map((path) => join(root, path)),
    ...values(config, "path")
      .filter(relative)
      .map((path) => join(git, path)),
  ];
  const linked = list(`${git}/worktrees`).flatMap((dir) =>
    ["commondir", "gitdir", "config.worktree"].map((name) => `${dir}/${name}`),
  );
  return [
    ...["hooks/", "config", "config.worktree", "commondir"].map((name) => `${git}/${name}`),
    ...named.filter((path) => !inside(root, path)),
    ...linked,
    ...submodules(`${git}/modules`).flatMap((dir) => {
      const [tree] = values(read(`${dir}/config`), "worktree").map((it) => join(dir, it));
      return tree ? [`${tree}/.git`, ...steering(dir, tree)] : steering(dir, root);
    }),
  ];
}

/** A submodule's name may hold slashes. */
const submodules = (folder: string): string[] =>
  list(folder).flatMap((dir) => (existsSync(`${dir}/HEAD`) ? [dir] : submodules(dir)));

const values = (config: string, key: string): string[] =>
  config.toLowerCase().includes(key.toLowerCase())
    ? [...config.matchAll(new RegExp(`^\\s*${key}\\s*=\\s*"?([^"#;\\r\\n]+)`, "gim"))].map((it) =>
        it[1].trim(),
      )
    : [];

/** Gives "" for all but a plain file: a command may have left a pipe there, which would block. */
const read = (path: string): string =>
  existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8").trim() : "";

/** The folders in a folder, without links. */
const list = (folder: string): string[] =>
  existsSync(folder) && lstatSync(folder).isDirectory()
    ? readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map((entry) => `${folder}/${entry.name}`)
    : [];
