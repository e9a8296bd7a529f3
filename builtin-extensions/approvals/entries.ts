// How entries match calls. One that restricts matches broadly, and one that allows narrowly.
import { afterGitOptions, type Part, typed } from "./parts";
import { isAbsolute, join, type Site, type Touch } from "./paths";
import type { Hint } from "./schema";
import type { Entry, Rule } from "./settings";
import type { Subject } from "./subject";

/** A regexp that takes longer is undecided: a match if it restricts, and a miss if it allows. */
const REGEXP_MS = 50;

const regexps = new WeakMap<Entry, RegExp>();
const pathGlobs = new WeakMap<Entry, RegExp>();

function remembered(cache: WeakMap<Entry, RegExp>, entry: Entry, make: () => RegExp): RegExp {
  const regexp = cache.get(entry) ?? make();
  cache.set(entry, regexp);
  return regexp;
}

export function matchesText(entry: Entry, text: string, restricts: boolean): boolean {
  if (entry.matcher === "hint") return false;
  if (entry.matcher === "regexp") {
    const regexp = remembered(regexps, entry, () => new RegExp(entry.pattern));
    const start = Date.now();
    const matched = regexp.test(text);
    return Date.now() - start > REGEXP_MS ? restricts : matched;
  }
  const pattern = restricts ? loosely(entry.pattern) : entry.pattern.trim();
  const whole = restricts ? loosely(text) : text;
  return entry.matcher === "exact" ? pattern === whole : matchesStars(pattern.split("*"), whole);
}

const loosely = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s\s+|\t/g, " ")
    .trim();

function matchesStars(pieces: string[], text: string): boolean {
  if (pieces.length === 1) return text === pieces[0];
  if (!text.startsWith(pieces[0])) return false;
  let at = pieces[0].length;
  for (const piece of pieces.slice(1, -1)) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.slice(at).endsWith(pieces[pieces.length - 1]);
}

/** The first deny or escalate rule that holds for a call. */
export function restricting(rules: Rule[], subject: Subject, site: Site): Rule | undefined {
  if (rules.length === 0) return undefined;
  const { shell, touches, hosts } = subject;
  const texts = shell
    ? [...new Set([shell.command.trim(), ...shell.steps.flatMap(spellings)])]
    : [];
  return rules.find(({ entry }) => {
    if (entry.type === "shell") return texts.some((text) => matchesText(entry, text, true));
    if (entry.host && !hosts.includes(entry.host.toLowerCase())) return false;
    if (!entry.path) return namesTool(entry, subject, true);
    const glob = pathGlob(entry, site, true);
    return touches.some(
      (touch) =>
        [touch.path, touch.named].some((path) => glob.test(path.normalize())) &&
        (namesTool(entry, subject, true) ||
          hides(entry) ||
          (touch.writes && namesAccess(entry, true))),
    );
  });
}

/** The ways to write a part that an entry may have in mind. */
function spellings(part: Part): string[] {
  const { program, args } = part;
  const plain = (words: string[]) => [program, ...words].join(" ").normalize("NFKC");
  return [typed(part), plain(args), ...(program === "git" ? [plain(afterGitOptions(args))] : [])];
}

/** The allow rule that covers a call of a tool other than the shell, or one of its paths. */
export function allowing(
  rules: Rule[],
  subject: Subject,
  site: Site,
  touch?: Touch,
): Rule | undefined {
  return rules.find(({ entry }) => {
    if (entry.host && subject.hosts.join() !== entry.host.toLowerCase()) return false;
    // An entry for a whole file tool stops at the edge of the project.
    if (!entry.path) return touch?.zone !== "outside" && namesTool(entry, subject, false);
    return (
      touch !== undefined &&
      (namesTool(entry, subject, false) || namesAccess(entry, touch.writes)) &&
      pathGlob(entry, site, false).test(touch.path)
    );
  });
}

function namesTool(entry: Entry, { tool, mcp, hints }: Subject, restricts: boolean): boolean {
  const server =
    entry.type === "mcpTool" && mcp && (entry.server === "*" || entry.server === mcp.server);
  if (!server && (entry.type !== "tool" || (mcp && !restricts))) return false;
  if (entry.matcher !== "hint") return matchesText(entry, server ? mcp.tool : tool, restricts);
  return Object.entries(entry.pattern).every(([hint, value]) => hints[hint as Hint] === value);
}

/** A path entry for one file tool holds for every tool that reads, or writes, as that one does. */
const namesAccess = (entry: Entry, writes: boolean): boolean =>
  (writes ? ["write", "edit"] : ["read"]).some((tool) => matchesText(entry, tool, false));

/** Whether an entry keeps a path from being read at all. */
const hides = (entry: Entry): boolean =>
  entry.path !== undefined && matchesText(entry, "read", true);

/** The globs that `tool` must leave out as it searches. */
export const hiddenBy = (rules: Rule[], tool: string): string[] =>
  rules.flatMap(({ entry }) =>
    entry.path && (hides(entry) || matchesText(entry, tool, true)) ? entry.path : [],
  );

export const quoteGlob = (path: string): string => path.replace(/[\\*?[\]{}]/g, "\\$&");

/** Reads an entry's path as the search tools read the globs that they leave out. */
function pathGlob(entry: Entry, { root, home, resolve }: Site, restricts: boolean): RegExp {
  return remembered(pathGlobs, entry, () => {
    const glob = (entry.path ?? "").replace(/(.)\/$/, "$1").replace(/^~$/, "~/");
    const places: string[] = [];
    if (!glob.includes("/") || glob.startsWith("**/")) {
      places.push(`${restricts || glob.includes("/") ? "" : quoteGlob(root)}/**/${glob}`);
    } else {
      const inHome = glob.startsWith("~/");
      const whole = isAbsolute(glob)
        ? glob
        : join(quoteGlob(inHome ? home : root), glob.slice(inHome ? 2 : 0));
      const fixed = whole.replace(/\/[^/]*[\\*?[{].*/s, "");
      places.push(whole);
      // A link that the agent makes must not widen what is allowed.
      if (restricts && fixed)
        places.push(quoteGlob(resolve(fixed) ?? fixed) + whole.slice(fixed.length));
    }
    const source = `^(${places.map(globSource).join("|")})(/|$)`;
    return restricts ? new RegExp(source.normalize(), "is") : new RegExp(source, "s");
  });
}

const globSource = (glob: string): string =>
  glob.replace(/\/\*\*(?=\/|$)|\\.|\[[^\]]+\]|\{[^{}]*\}|[^\w/]/gs, (token) => {
    if (token === "/**") return "(/.*)?";
    if (token === "*" || token === "?") return token === "*" ? "[^/]*" : "[^/]";
    if (token.length > 1 && token[0] === "[") return token.replace(/^\[!/, "[^");
    if (token.length > 1 && token[0] === "{")
      return `(${token.slice(1, -1).split(",").map(globSource).join("|")})`;
    return token.replace(/^\\(?=.)/s, "").replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });

/** An entry in a line, for people and for the model. */
export function show(entry: Entry): string {
  const pattern = entry.matcher === "hint" ? JSON.stringify(entry.pattern) : `"${entry.pattern}"`;
  const details = (["server", "host", "path"] as const).map(
    (key) => entry[key] && `${key} ${entry[key]}`,
  );
  return [`${entry.type} ${entry.matcher} ${pattern}`, ...details, entry.unconfined && "unconfined"]
    .filter(Boolean)
    .join(", ");
}
