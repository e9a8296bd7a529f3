// What a command may reach when no person has looked at it. docs/confinement.md describes it.
import { existsSync } from "node:fs";
import type { Confine, Finding, Glrs } from "glrs";
import { cacheFolder, cacheVariables } from "./caches";
import { inside, type Site } from "./paths";
import { repository } from "./repository";
import type { Subject } from "./subject";

/** Files in the home folder that often hold keys, though they are not made for it. */
const PERSONAL = (
  ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish .env .envrc " +
  ".bash_history .zsh_history .python_history .psql_history .mysql_history .local/share/fish " +
  ".mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .pki " +
  ".my.cnf .s3cfg .m2/settings.xml .gradle/gradle.properties .config/rclone .config/sops " +
  ".config/op .config/hub .config/glab-cli .config/github-copilot .claude.json .gemini .Xauthority"
).split(" ");

const MAC = ["Cookies", "Safari", "Application Support/Google", "Application Support/Firefox"];
const SYSTEM = ["/run/secrets", "/run/credentials", "/etc/ssl/private"];

type Lists = Required<Omit<Confine, "denied" | "background" | "env">>;

/** What stays the same for the whole conversation. */
let lasting: Lists | undefined;
let caches: string | undefined;

export function confinement(g: Glrs, site: Site, denied: string[], named: string[]): Confine {
  caches ??= cacheFolder(g, site);
  lasting ??= survey(g, site);
  const git = site.broad ? { write: [], protect: [] } : repository(site.root);
  return {
    ...lasting,
    write: lasting.write.concat(git.write, caches ?? []),
    protect: lasting.protect.concat(git.protect),
    named: lasting.named.concat(named, g.places.program),
    env: caches ? cacheVariables(g, caches) : {},
    denied,
  };
}

/** The paths in the temporary folders that a call spells out, and so shows to whoever judges it. */
export function temporaries({ shell, touches }: Subject, { temp }: Site): string[] {
  const text = shell?.command ?? "";
  const paths = touches.map(({ named }) => named).filter((path) => !shell || text.includes(path));
  return temp.flatMap((dir) => {
    const below = paths
      .filter((path) => inside(path, dir))
      .map((path) => path.slice(dir.length + 1));
    const spelt = text.split(`${dir}/`).slice(1);
    return [
      ...below.map((it) => it.split("/")[0]),
      ...spelt.map((it) => /^[\w.+@-]*/.exec(it)?.[0]),
    ]
      .filter(Boolean)
      .map((name) => `${dir}/${name}`);
  });
}

export function diagnose(g: Glrs): Finding {
  const { tier, why } = g.shell.confinement();
  const effect = {
    full: "no credentials, network or outside writes",
    landlock: "no loopback, and protected paths are checked after each command",
    none: "commands that do more than read are asked about",
  };
  return { ok: true, detail: `${tier}: ${effect[tier]}${why && ` (${why})`}` };
}

/** A repository of dotfiles is there to be worked on, so what lies in the project is not among them. */
export const personal = ({ root, home, broad, resolve }: Site): string[] =>
  [...PERSONAL, ...MAC.map((name) => `Library/${name}`)]
    .map((name) => `${home}/${name}`)
    .filter((path) => broad || !inside(resolve(path) ?? path, root));

function survey(g: Glrs, site: Site): Lists {
  const { root, home, broad } = site;
  const own = (path: string) => !broad && inside(path, root);
  const guarded = site.guarded.filter((path) => path !== `${root}/.git`);
  return {
    write: [...(broad ? [] : [root]), ...site.temp],
    // These may lie inside a temporary folder.
    readOnly: [broad ? root : home, ...guarded.filter((path) => !own(path))],
    protect: [
      // Another agent's folder is watched for, and not made.
      ...guarded.filter(own).map((path) => (inside(path, `${root}/.claude`) ? path : `${path}/`)),
      ...(broad ? [] : [`${root}/.mcp.json`]),
      ...programs(g, site),
    ],
    private: site.temp.filter(
      (dir) => dir !== home && (broad || !inside(dir, root)) && dir !== root,
    ),
    // A toolchain may be installed there.
    named: Object.values(process.env)
      .flatMap((value) => value?.split(":") ?? [])
      .filter((path) => site.temp.some((dir) => inside(path, dir)) && existsSync(`${path}/.`)),
    hide: [...site.secret, ...personal(site), ...SYSTEM],
  };
}

/**
 * glrs runs git and bash unconfined, by name, so a folder on PATH must not gain either. Where all of
 * the folder cannot be held read-only, those names are watched.
 */
function programs(g: Glrs, { root, temp, resolve }: Site): string[] {
  const writable = [root, ...temp];
  return (process.env.PATH ?? "")
    .split(":")
    .filter((dir) => dir[0] === "/")
    .map((dir) => resolve(dir) ?? dir)
    .filter((dir) => writable.some((it) => inside(dir, it)))
    .flatMap((dir) =>
      !writable.includes(dir) && existsSync(dir) && g.shell.confinement().tier === "full"
        ? [dir]
        : [`${dir}/git`, `${dir}/bash`],
    );
}
