// The read-only list: commands that plainly change nothing and run nothing else.
import type { Part } from "./parts";
import { inside } from "./paths";

/** Programs whose arguments are never files. */
export const TEXT_ONLY = new Set(
  "echo printf pwd true false : sleep seq basename dirname tr which type whoami id uname nproc date".split(
    " ",
  ),
);

/** The other programs that only read, unless they are given one of `RISKY`. */
const FILE_READERS = new Set(
  (
    "ls cat head tail wc grep egrep fgrep rg find fd tree stat file du df cut sort uniq nl tac rev " +
    "comm cmp diff paste column fold od hexdump md5sum sha1sum sha256sum shasum realpath readlink " +
    "test [ cd jq sed awk git"
  ).split(" "),
);

/**
 * The arguments with which a reader writes, runs a program, follows links out of the project, or
 * takes its files from elsewhere. Long options may be cut short, so only their start counts.
 */
const RISKY = new Map(
  Object.entries({
    ls: "^-[^-]*L|^--der",
    wc: "^--f",
    "grep egrep fgrep": "^-[^-]*[RSf]|^--(der|file(=|$)|exclude-f)",
    rg: "^-[^-]*[Lzf]|^--(pre(=|$)|follow|search-zip|hostname-bin|file(=|$)|ignore-file)",
    find: "^-(delete|exec|ok|fprint|fls|follow|files0|[EHPXdsx]*L$)",
    fd: "^-[^-]*[xXLlC]|^--(exec|follow|list-details|base-dir)",
    tree: "^-[^-]*[olR]|^--(fromfile|infofile|gitfile|h)",
    file: "^-[^-]*[CfmzZ]|^--(co|f|m|u)",
    du: "^-[^-]*[LX]|^--(der|f|exclude-f)",
    sort: "^-[^-]*[oT]|^--(o|co|t|f|random-so)",
    diff: "^-[^-]*[rlX]|^--(rec|pa|exclude-f)",
    hexdump: "^-[^-]*f|^--f",
    "md5sum sha1sum sha256sum shasum": "^-[^-]*c|^--c",
    "test [": "^-[vR]",
    printf: "^-v|%[^a-zA-Z]*[hjlLtz]*n",
    date: "^(?!\\+|-u$|-R$|-I)",
    jq: "^-[^-]*[fL]|^--(from|run|lib)|env|ENV|import|include",
    sed: "^-(?![nEr]+$)",
    awk: "^-(?!F)",
    git: "^-c$|^-[^-]*(O|[fSX].)|^--(ou|ext-|op|no-i|textc|filters|help|exec|config-env|upload|receive)",
  }).flatMap(([programs, source]) => programs.split(" ").map((name) => [name, source] as const)),
);
const compiled = new Map<string, RegExp>();

const GIT_READS = new Set(
  (
    "status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file " +
    "merge-base show-ref for-each-ref name-rev diff-tree check-ignore count-objects"
  ).split(" "),
);
const GIT_LISTINGS =
  /^((branch|tag)( -[arvl]+| --(all|list|show-current|(no-)?merged|sort=\S+))*|branch --contains \S+|remote( -v| get-url \w+)?|stash show( -p)?|(stash|worktree) list|reflog( -\d+)?|config( --get)? user\.(name|email))$/;
const VERSION =
  /^((node|npm|python3?|ruby|gcc|make|git|bash) --version|(node|npm) -v|go version|command -v [\w.-]+)$/;
const SED_PRINTS =
  /^((\d+|\$|\/[\w .:=(){}^$*-]*\/)(,(\+?\d+|\$|\/[\w .:=(){}^$*-]*\/))?p;?)+$|^s\/[\w .:=^$*+-]*\/[\w .:=-]*\/g?$/;
const AWK_PRINTS = /^(NR[<>=]=?\d+( ?&& ?NR[<>=]=?\d+)? ?)?(\{ ?print( ?\$(\d+|NF),?)* ?\})?$/;

export const isReader = (program: string): boolean =>
  FILE_READERS.has(program) || TEXT_ONLY.has(program);

/** Whether an assignment can only change how output looks. */
export const isCosmetic = (assign: string): boolean =>
  /^(LC_ALL|LANG|TZ|NO_COLOR|COLUMNS)=[\w.-]*$/.test(assign);

/** The arguments that make a reader do more than read. */
export function riskyArguments({ program, words }: Part): string[] {
  const source = RISKY.get(program);
  if (!source) return [];
  const risky = compiled.get(source) ?? new RegExp(source);
  compiled.set(source, risky);
  const found: string[] = [];
  for (const { text, matches } of words.slice(1)) {
    if (risky.test(text) || matches?.some((match) => match[0] === "-")) found.push(text);
  }
  return found;
}

/** Whether a part, apart from its paths, redirects and assignments, is on the list. */
export function onlyReads(part: Part, root: string): boolean {
  const { program, args, words, dirs } = part;
  const known = words.every(
    ({ text, unknown }) =>
      !unknown || (program === "echo" && !/[$`]/.test(text.replace(/\$(\?|PWD\b)/g, ""))),
  );
  if (!known || words[0]?.text !== program) return false;
  if (args.length < 3 && VERSION.test(`${program} ${args.join(" ")}`)) return true;
  if (!isReader(program) || riskyArguments(part).length > 0) return false;
  const operands = words.slice(1).filter(({ text }) => text[0] !== "-" || text === "-");
  switch (program) {
    case "cd":
      // Behind a wrapper, the parser does not follow it.
      return !part.outer;
    case "uniq":
      // A second operand is where it writes.
      return (
        !args.includes("--") &&
        operands.flatMap((it) => it.matches ?? it.text).length < 2 &&
        !args.slice(0, -1).some((arg) => arg[0] !== "-")
      );
    case "sed":
      return SED_PRINTS.test(operands[0]?.text) && !operands[0].matches;
    case "awk":
      return AWK_PRINTS.test(operands[0]?.text) && !operands[0].matches && !args.includes("-F");
    case "git": {
      // Below the root there may be another repository, whose config names programs to run.
      const rest = args[0] === "--no-pager" ? args.slice(1) : args;
      const listed = GIT_READS.has(rest[0]) || GIT_LISTINGS.test(rest.join(" "));
      const stays = args.every((arg) => !/^(--[^=]*=)?\//.test(arg) || inside(arg, root));
      return listed && stays && dirs.every((dir) => dir === root);
    }
    default:
      return true;
  }
}

/** Whether a part may show the content of files that it does not name. */
export const searches = ({ program, args }: Part): boolean =>
  program === "rg" ||
  (program === "git" &&
    args.some((arg) => /^(grep|show|diff|diff-tree|cat-file|log)$/.test(arg))) ||
  (program.endsWith("grep") && args.some((arg) => /^-[^-]*[rd]|^--(rec|dir)/.test(arg)));
