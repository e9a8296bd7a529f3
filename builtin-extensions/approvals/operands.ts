// The paths that a shell command names, and which of them it writes.
import { afterGitOptions, type Part } from "./parts";
import { inside, isAbsolute, type Site, type Touch, touchArgument } from "./paths";
import { isReader, TEXT_ONLY } from "./readers";

/** Programs that change every file they are given, and those that change the last. */
const CHANGES_ALL = "rm rmdir unlink shred mv touch mkdir tee truncate chmod chown chgrp".split(
  " ",
);
const CHANGES_LAST = "cp ln install rsync".split(" ");
/** Programs whose first operand is a pattern or a script, unless an option gives that. */
const PATTERN_FIRST = "grep egrep fgrep rg sed awk jq".split(" ");

/** How an argument of an unknown program must start to count as an absolute path. */
const TOP_FOLDER =
  /^\/((etc|home|root|usr|var|opt|mnt|srv|media|boot|dev|proc|sys|run|s?bin|lib|tmp|Users|Library|Applications|Volumes|private)(\/|$)|$)/;

export function touchesOf(part: Part, site: Site): Touch[] {
  const touches: Touch[] = [];
  const add = (given: string, writes: boolean): void => {
    for (const dir of isAbsolute(given) || part.dirs.length === 0 ? [site.root] : part.dirs) {
      touches.push(touchArgument(site, dir, given, writes));
    }
  };
  for (const { kind, word } of part.redirects ?? []) {
    if (kind !== "text")
      for (const path of word.matches ?? [word.text]) add(path, kind === "write");
  }
  if (!part.transparent && !TEXT_ONLY.has(part.program)) operands(part, site, add);
  else for (const word of part.words) for (const path of word.matches ?? []) add(path, false);
  // Between two folders, diff follows the links that they hold.
  for (const touch of part.program === "diff" ? touches : []) {
    if (touch.zone === "project" && site.isFolder(touch.path)) touch.zone = "scratch";
  }
  if (part.program === "git" && setsGitConfig(part.args)) add(`${site.root}/.git/config`, true);
  if (part.program === "cd" && part.args.length === 0) add(site.home, false);
  // What is removed or moved takes along the protected paths below it.
  if (part.program === "rm" || part.program === "mv") {
    for (const touch of part.program === "mv" ? touches.slice(0, -1) : touches) {
      if (touch.writes && inside(site.root, touch.path)) touch.zone = "protected";
    }
  }
  for (const dir of part.dirs) if (dir !== site.root && part.words.length > 0) add(dir, false);
  return touches;
}

function operands(part: Part, site: Site, add: (given: string, writes: boolean) => void): void {
  const { program, args, words } = part;
  const given = (option: RegExp) => args.some((arg) => option.test(arg));
  const changesAll =
    CHANGES_ALL.includes(program) ||
    ((program === "sed" || program === "perl") && given(/^-[a-zE]*i|^--in-place/)) ||
    (program === "find" && args.includes("-delete"));
  const changesLast = CHANGES_LAST.includes(program);
  const certain = changesAll || changesLast || (isReader(program) && program !== "git");
  let pattern = PATTERN_FIRST.includes(program) && !given(/^-[^-]*[ef]|^--(reg|file|expr|from)/);
  let options = true;

  args.forEach((arg, i) => {
    if (options && arg === "--") {
      options = false;
      return;
    }
    const option = options && arg[0] === "-";
    if (!option && pattern && !words[i + 1].matches) {
      pattern = false;
      return;
    }
    if (!option) pattern = false;
    if (options && isText(part, i)) return;
    // The value in --file=x or of=x.
    const value = option || !certain ? arg.slice(arg.indexOf("=") + 1) : arg;
    if (option && value === arg) return;
    const writes =
      (!option && (changesAll || (changesLast && i === args.length - 1))) ||
      (program === "dd" && arg.startsWith("of="));
    for (const path of words[i + 1].matches ?? [value]) {
      const named =
        certain || (program === "git" && !isAbsolute(path)) || looksLikePath(path, site);
      if (named && path !== "" && !(path.length > 255 && /[^/]{256}/.test(path))) add(path, writes);
    }
  });
}

/** Whether an argument is a separator, a pattern or a message. */
const isText = ({ program, args }: Part, at: number): boolean =>
  (program === "cut" && args[at - 1] === "-d" && args[at].length === 1) ||
  (program === "find" && /^-i?(name|path|regex)$/.test(args[at - 1])) ||
  (program === "git" && args[0] === "commit" && /^-a?m$/.test(args[at - 1]));

function looksLikePath(text: string, { root, home }: Site): boolean {
  if (!isAbsolute(text)) return text.length < 256 && !/\s|:\/\//.test(text);
  const top = text.split("/", 2).join("/");
  return TOP_FOLDER.test(text) || inside(root, top) || inside(home, top);
}

function setsGitConfig(args: string[]): boolean {
  const [subcommand, ...rest] = afterGitOptions(args);
  if (subcommand !== "config" || rest.some((arg) => /^(--get|get$|--list|list$|-l$)/.test(arg)))
    return false;
  return (
    rest.filter((arg) => arg[0] !== "-").length > 1 ||
    rest.some((arg) => /^--(unset|remove|edit)|^-e$/.test(arg))
  );
}
