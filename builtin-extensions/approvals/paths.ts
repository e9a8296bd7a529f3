// Where a path lies, once its links are resolved.
import { existsSync } from "node:fs";
import type { Glrs } from "glrs";

/** `scratch` needs no person, yet is not plainly the project's: a temporary file, say. */
export type Zone = "project" | "scratch" | "outside" | "protected";

/** A path that a call reads or writes. */
export interface Touch {
  /** Absolute, with its links still in it. */
  named: string;
  path: string;
  writes: boolean;
  zone: Zone;
}

/** The folders around a project. All are absolute, with forward slashes. */
export interface Site {
  root: string;
  home: string;
  /** Set if the root holds the home folder, and so is too much to hand over. */
  broad: boolean;
  temp: string[];
  /** What nothing reads or writes without a person. */
  secret: string[];
  /** What nothing writes without a person. */
  guarded: string[];
  /** What the user keeps for the agent to read, along with what they have linked there. */
  shared: string[];
  /** It holds first-party skills. Confined commands write there too, so its links count for nothing. */
  cache: string;
  /** Follows links. It gives undefined where that fails. */
  resolve: (path: string) => string | undefined;
  exists: (path: string) => boolean;
}

const CREDENTIALS =
  ".ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .pgpass .git-credentials " +
  ".vault-token .password-store .config/gcloud .config/gh .config/git/credentials " +
  ".cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json " +
  ".cache/huggingface/token .codex/auth.json .claude/.credentials.json .local/share/keyrings " +
  "Library/Keychains";

/** A longer path is not followed, and so counts as outside. */
const MAX_PATH = 1024;

const STEERING = /\/\.(git|glrs|agents|mcp\.json|claude\/(skills|commands))(\/|$)/i;
const DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[0-2])$/;

const slashed = (path: string): string =>
  /^[a-z]:\\/i.test(path) ? path.replaceAll("\\", "/") : path;

export const isAbsolute = (path: string): boolean =>
  path[0] === "/" || (path[1] === ":" && path[2] === "/");

export const isDevice = (path: string): boolean => DEVICE.test(path);

export const inside = (path: string, folder: string): boolean =>
  path.startsWith(folder) &&
  (path.length === folder.length || path[folder.length] === "/" || folder === "/");

/** Makes a path absolute and drops its `.` and `..`, without a look at the disk. */
export function join(dir: string, path: string): string {
  const whole = isAbsolute(path) ? path : `${dir}/${path}`;
  if (!whole.includes("/.") && !whole.includes("//") && !whole.endsWith("/")) return whole;
  const [drive, ...names] = whole.split("/");
  const kept: string[] = [];
  for (const name of names) {
    if (name === "..") kept.pop();
    else if (name !== "" && name !== ".") kept.push(name);
  }
  return `${drive}/${kept.join("/")}`;
}

export function survey(g: Glrs): Site {
  const resolve = (path: string): string | undefined => {
    if (path.length > MAX_PATH) return undefined;
    try {
      return slashed(g.files.resolve(path));
    } catch (error) {
      // Nothing lies below a file, so such a path leads nowhere else.
      return (error as NodeJS.ErrnoException).code === "ENOTDIR" ? path : undefined;
    }
  };
  const real = (path: string) => resolve(path) ?? path;
  const both = (paths: string[]) => [
    ...new Set(paths.flatMap((path) => [slashed(path), real(path)])),
  ];
  const { config, agents, data, cache, temp } = g.places;
  const [root, home] = [real(g.root), real(g.places.home)];
  const credentials = CREDENTIALS.split(" ").map((name) => `${home}/${name}`);
  const steering = [".git", ".glrs", ".agents", ".claude/skills", ".claude/commands"].map(
    (name) => `${root}/${name}`,
  );
  return {
    root,
    home,
    broad: inside(home, root),
    temp: both([temp, "/tmp"]),
    secret: both([...credentials, "/etc/shadow", `${config}/config.json`, data]),
    guarded: both([...steering, config, agents, cache]),
    shared: both([agents, `${config}/skills`, `${config}/extensions`]),
    cache: real(cache),
    resolve,
    exists: existsSync,
  };
}

/** A path as a file tool takes it. */
export function touchFile(site: Site, given: string, writes: boolean): Touch {
  const named = join(site.root, slashed(given));
  const touch = locate(site, named, site.resolve(named), writes);
  // A long output of the shell is left in such a file, for the model to read.
  const output = !writes && /\/glrs-output-[^/]*$/.test(touch.path) && isTemporary(site, touch);
  return output && touch.zone === "outside" ? { ...touch, zone: "scratch" } : touch;
}

/** A path as the system takes it from a program in `dir`: ".." leaves where a link has led. */
export function touchArgument(site: Site, dir: string, given: string, writes: boolean): Touch {
  const named = join(dir, given);
  if (isDevice(named)) return { named, path: named, writes, zone: "scratch" };
  const [first, ...rest] = `${isAbsolute(given) ? "" : `${dir}/`}${given}`.split(/\/\.\.(?=\/|$)/);
  let path = given.length > MAX_PATH ? undefined : site.resolve(join("/", first));
  for (const step of rest) path = path && site.resolve(join(path, `..${step}`));
  const touch = locate(site, named, path, writes);
  const scratch = touch.zone === "outside" && isAbsolute(given) && isTemporary(site, touch);
  return scratch ? { ...touch, zone: "scratch" } : touch;
}

function isTemporary({ temp, home, root }: Site, { named, path }: Touch): boolean {
  const below = (it: string) => temp.some((dir) => inside(it, dir));
  return below(named) && below(path) && !inside(path, home) && !inside(named, root);
}

function locate(site: Site, named: string, resolved: string | undefined, writes: boolean): Touch {
  const path = resolved ?? named;
  let zone: Zone = "outside";
  if (isProtected(site, path, writes) || (named !== path && isProtected(site, named, writes))) {
    zone = "protected";
  } else if (resolved === undefined || inside(named, "/proc")) {
    zone = "outside";
  } else if (inside(path, site.root)) {
    zone = writes && site.broad ? "outside" : "project";
  } else if (
    !writes &&
    (inside(path, site.cache) || site.shared.some((dir) => inside(path, dir) || inside(named, dir)))
  ) {
    zone = "scratch";
  }
  return { named, path, writes, zone };
}

function isProtected(site: Site, path: string, writes: boolean): boolean {
  const own = !site.broad && inside(path, site.root);
  if (writes && STEERING.test(own ? path.slice(site.root.length) : path)) return true;
  if (own && !writes) return false;
  const lower = path.toLowerCase();
  // A folder above the project does not count, or a work tree kept in one could not be changed.
  const holds = (dir: string) =>
    inside(lower, dir.toLowerCase()) && !(own && dir !== site.root && inside(site.root, dir));
  return (
    (writes && site.guarded.some(holds)) ||
    (!own && (site.secret.some(holds) || /^\/proc\/.*\/environ$/.test(path)))
  );
}
