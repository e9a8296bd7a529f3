// What makes a command a person's business, whatever the rater says of it.
import { afterGitOptions, type Part } from "./parts";
import type { Step } from "./subject";

const CLIENTS = new Set(
  "curl wget http https nc ncat netcat socat telnet ftp tftp ssh scp sftp ping dig nslookup gh glab aws gcloud gsutil az kubectl helm uvx".split(
    " ",
  ),
);

/** The subcommands that reach a registry or a remote. */
const FETCHES = new Map(
  Object.entries({
    git: "clone fetch pull push ls-remote",
    npm: "install i ci add update publish audit outdated view login",
    pnpm: "install i add update publish audit outdated dlx",
    yarn: "install add upgrade up publish dlx",
    bun: "install i add update publish",
    pip: "install download",
    pip3: "install download",
    uv: "add sync lock publish",
    poetry: "add install update lock publish",
    cargo: "add install fetch update publish search",
    go: "get",
    gem: "install push",
    bundle: "install update",
    composer: "install require update",
    apt: "install update upgrade",
    "apt-get": "install update upgrade",
    brew: "install update upgrade",
    docker: "pull push login",
    terraform: "init plan apply destroy",
    twine: "upload",
  }),
);
const LONGER_FETCHES =
  /^(go mod download|go (install|run) \S+@|git submodule update|git remote (add|set-url|update)|(python3? -m|uv) pip install|yarn $)/;
const LOOPBACK =
  /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:(\d+|\$\{?\w+\}?))?([/?]|$)/;
/** Options of curl and wget that are followed by a file or a number, which can look like a host. */
const TAKES_VALUE = /^(-\w*[oOTm]|--(output|upload-file|max-time|connect-timeout|data\S*))$/;
const ADDRESS = /^([a-z]+:\/\/|[\w.-]+@)?[a-z\d-]+(\.[a-z\d-]+)+(:|\/|$)|^[a-z]+:\/\//i;

/** Whether a part is known to reach beyond this machine. */
export function usesNetwork({ program, args }: Part): boolean {
  if (args.length === 1 && /^--(version|help)$/.test(args[0])) return false;
  if (CLIENTS.has(program)) {
    const remote = (arg: string, i: number) =>
      ADDRESS.test(arg) && !LOOPBACK.test(arg) && !TAKES_VALUE.test(args[i - 1]);
    return !args.some((arg) => LOOPBACK.test(arg)) || args.some(remote);
  }
  if (program === "rsync") return args.some((arg) => /^[^-/][^/]*:/.test(arg));
  const rest = program === "git" ? afterGitOptions(args) : args;
  const subcommand = rest.find((arg) => arg[0] !== "-") ?? "";
  return (
    (FETCHES.get(program)?.split(" ").includes(subcommand) ?? false) ||
    LONGER_FETCHES.test(`${program} ${rest.slice(0, 3).join(" ")}`)
  );
}

/** Whether a part is known to make a repository, whose config a confined command cannot write. */
export const setsUpGit = ({ program, args }: Part): boolean =>
  ["git", "cargo", "uv"].includes(program) &&
  (program === "git" ? afterGitOptions(args) : args)[0] === "init";

/** For each git subcommand, the arguments with which it discards commits or uncommitted work. */
const DISCARDS = new Map(
  Object.entries({
    push: "^(--force|--delete|--mirror|--prune|-[a-z]*[fd]|[+:])",
    reset: "^--h",
    clean: "^(--f|-[a-zX]*f)",
    checkout: "^(--force|-f|-B|--|\\.)$",
    switch: "^(--force|--discard-changes|-f|-C)$",
    restore: "^restore$",
    branch: "^(--force|-[a-z]*[DMf])",
    stash: "^(drop|clear)$",
    reflog: "^(expire|delete)$",
    gc: "^--prune",
    "update-ref": "^-d$",
    worktree: "^(--force|-f+)$",
    prune: "^prune$",
    "filter-branch": "^filter-",
    "filter-repo": "^filter-",
  }),
);

/** The argument with which a part destroys git history, if it does. */
export function destroysHistory({ program, args, touches }: Step): string | undefined {
  if (program !== "git") return undefined;
  const rest = afterGitOptions(args);
  const source = DISCARDS.get(rest[0]);
  const given = (option: RegExp) => rest.some((arg) => option.test(arg));
  const harmless =
    (rest[0] === "restore" && given(/^(--staged|-S)$/) && !given(/^(--w|-[a-zA-Z]*W)/)) ||
    (rest[0] === "clean" &&
      given(/^(--dry-run|-[dfxX]*n[dfxX]*)$/) &&
      !given(/^(-[a-z]*e|--[en]|--$)/));
  if (!source || harmless) return undefined;
  const discards = new RegExp(source);
  const overwrites =
    rest[0] === "checkout" && touches.some(({ writes, zone }) => writes && zone === "project");
  return rest.find((arg) => discards.test(arg)) ?? (overwrites ? rest.at(-1) : undefined);
}

export const isInterpreter = (program: string): boolean =>
  /^((ba|z|da)?sh|source|\.|python[\d.]*|node|deno|bun|tsx|ruby|perl|php)$/.test(program);

/** Whether a part hands the value of an environment variable to a script. */
export const leaksEnvironment = ({ program, words }: Part): boolean =>
  isInterpreter(program) &&
  words.some(
    ({ text, unknown }) => unknown && /\$\{?(?!(PWD|TMPDIR)\b)[A-Z][A-Z\d_]+\b/.test(text),
  );
