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

/** A program and an option of it whose value is a pattern, a script, a count or a kind. */
const VALUED = /^(([ef]?grep|rg) -[a-zA-Z]*[eABCm]|rg -[gtT]|sed -[nEi]*e|awk -v|git --grep)$/;
/** Builds name these folders to find compilers, headers and libraries. */
const TOOLCHAIN = /^\/(usr|opt|s?bin|lib)(\/(?!.*\.\.)|$)/;

/** What is only mentioned is likely no file that gets opened: outside the project it is rated, not asked about. */
type Add = (given: string, use: "reads" | "writes" | "mentions") => void;

export function touchesOf(part: Part, site: Site): Touch[] {
  const touches: Touch[] = [];
  const add: Add = (given, use) => {
    if (given === "" || (given.length > 255 && /[^/]{256}/.test(given))) return;
    for (const dir of isAbsolute(given) || part.dirs.length === 0 ? [site.root] : part.dirs) {
      const touch = touchArgument(site, dir, given, use === "writes");
      if (use === "mentions" && touch.zone === "outside") touch.zone = "scratch";
      touches.push(touch);
    }
  };
  for (const { kind, word } of part.redirects ?? []) {
    if (kind !== "text")
      for (const path of word.matches ?? [word.text])
        add(path, kind === "write" ? "writes" : "reads");
  }
  if (!part.transparent && !TEXT_ONLY.has(part.program)) operands(part, site, add);
  else for (const word of part.words) for (const path of word.matches ?? []) add(path, "reads");
  reconsider(part, touches, site);
  if (part.program === "git" && setsGitConfig(part.args)) add(`${site.root}/.git/config`, "writes");
  if (part.program === "cd" && part.args.length === 0) add(site.home, "reads");
  for (const dir of part.dirs) if (dir !== site.root && part.words.length > 0) add(dir, "reads");
  return touches;
}

/** Some programs do more to a path than its place among their arguments tells. */
function reconsider(part: Part, touches: Touch[], { root, exists }: Site): void {
  const inProject = touches.filter(({ zone }) => zone === "project");
  if (part.program === "diff") {
    // Between two folders, it follows the links that they hold.
    for (const touch of inProject) if (exists(`${touch.path}/.`)) touch.zone = "scratch";
  } else if (checksOut(part)) {
    // Given a file in place of a branch, it overwrites that.
    for (const touch of inProject) touch.writes ||= touch.path !== root && exists(touch.path);
  } else if (part.program === "rm" || part.program === "mv") {
    // What is removed or moved takes along the protected paths below it.
    const sources = part.program === "mv" ? touches.slice(0, -1) : touches;
    for (const touch of sources)
      if (touch.writes && inside(root, touch.path)) touch.zone = "protected";
  }
}

function operands(part: Part, site: Site, add: Add): void {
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
  /** Set once an argument has been taken for an option's value, which shifts those after it. */
  let guessed = false;

  for (const [i, arg] of args.entries()) {
    const { matches } = words[i + 1];
    const option = options && arg[0] === "-";
    if (options && arg === "--") {
      options = false;
    } else if (options && isText(part, i)) {
      guessed = true;
    } else if (!matches && (arg === "" || (options && isValue(part, i)))) {
      guessed = true;
      add(arg, "mentions");
    } else if (pattern && !option && !matches) {
      pattern = false;
      if (guessed) add(arg, "mentions");
    } else if (!option || (arg.includes("=") && !/^--exclude(-dir)?=/.test(arg))) {
      pattern &&= option;
      // The value in --file=x or of=x.
      const value = option || !certain ? arg.slice(arg.indexOf("=") + 1) : arg;
      const writes =
        (!option && (changesAll || (changesLast && i === args.length - 1))) ||
        (program === "dd" && arg.startsWith("of="));
      for (const path of matches ?? [value]) {
        const named =
          certain || (program === "git" && !isAbsolute(path)) || looksLikePath(path, site);
        // A link's target is judged when the link is used.
        const mentioned = certain ? program === "ln" && given(/^-[a-z]*s/) : TOOLCHAIN.test(path);
        if (named) add(path, writes ? "writes" : mentioned ? "mentions" : "reads");
      }
    }
  }
}

/** Whether an argument is a separator, a pattern or a message. */
const isText = ({ program, args }: Part, at: number): boolean =>
  (args[at].length === 1 && /^(cut -d|sort -t|awk -F)$/.test(`${program} ${args[at - 1]}`)) ||
  (program === "find" && /^-i?(name|path|regex)$/.test(args[at - 1])) ||
  (program === "git" && args[0] === "commit" && /^-a?m$/.test(args[at - 1]));

/** Whether an argument looks like the value of an option that takes no file. */
const isValue = ({ program, args }: Part, at: number): boolean =>
  VALUED.test(`${program} ${args[at - 1]}`) && args[at][0] !== "-";

function looksLikePath(text: string, { root, home }: Site): boolean {
  if (!isAbsolute(text)) return text.length < 256 && !/\s|:\/\//.test(text);
  const top = text.split("/", 2).join("/");
  return TOP_FOLDER.test(text) || inside(root, top) || inside(home, top);
}

const checksOut = ({ program, args }: Part): boolean =>
  program === "git" && afterGitOptions(args)[0] === "checkout" && !args.includes("-b");

function setsGitConfig(args: string[]): boolean {
  const [subcommand, ...rest] = afterGitOptions(args);
  if (subcommand !== "config" || rest.some((arg) => /^(--get|get$|--list|list$|-l$)/.test(arg)))
    return false;
  return (
    rest.filter((arg) => arg[0] !== "-").length > 1 ||
    rest.some((arg) => /^--(unset|remove|edit)|^-e$/.test(arg))
  );
}
