// The simple commands of a script, with those that wrappers and nested shells would run.
import type { ShellCommand, ShellScript, ShellWord } from "glrs";

export interface Part extends ShellCommand {
  /** The program's name without its folder, or "" if there is none or it is unknown. */
  program: string;
  args: string[];
  /** The part that runs this one. */
  outer?: Part;
  /** Set if all that it does is run another part. */
  transparent?: boolean;
}

export type Parse = (text: string, cwd?: string) => ShellScript;

const MAX_DEPTH = 8;
const MAX_SHELLS = 100;
/** Counts each word, and each file that a wildcard stands for, once for each folder that it may run in. */
const MAX_WORDS = 5000;

/** Programs that run their arguments, each with the options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    builtin: "",
    busybox: "",
    chrt: "",
    command: "",
    doas: "-u -C",
    env: "-u --unset -C --chdir",
    exec: "-a",
    flock: "-w -E",
    ionice: "-c -n",
    nice: "-n --adjustment",
    nohup: "",
    setsid: "",
    stdbuf: "-i -o -e",
    sudo: "-u -g -h -p -C -D -R -T -U --user --group",
    taskset: "",
    time: "-f -o",
    timeout: "-s -k --signal --kill-after",
    watch: "-n --interval",
    xargs: "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter",
  }),
);
/** Wrappers whose first operand is their own. */
const TAKES_OPERAND = ["chrt", "flock", "taskset", "timeout"];
/** Wrappers that add nothing. Not sh, which may read a script otherwise than bash does. */
const TRANSPARENT = /^(command|env|nohup|nice( -n ?\d+)?|timeout [\d.]+[smh]?|time|bash -e?c)$/;
const SHELLS = ["bash", "sh", "zsh", "dash", "ksh", "ash", "su"];
const SUPPLIED: ShellWord = { text: "{}", unknown: true };

/** Splits a script. It throws if that is too large or too deep to judge. */
export function split(text: string, parse: Parse): { parts: Part[]; problem?: string } {
  const parts: Part[] = [];
  let problem: string | undefined;
  let [words, shells] = [0, 0];

  const read = (script: string, depth: number, outer?: Part): void => {
    if (++shells > MAX_SHELLS) throw new Error(`it starts more than ${MAX_SHELLS} shells`);
    const parsed = parse(script, outer?.dirs[0]);
    problem ??= parsed.problem;
    const commands = parsed.problem ? [...parsed.commands, ...guess(script)] : parsed.commands;
    for (const command of commands) {
      if (outer) command.pipeline = outer.pipeline;
      if (outer && outer.dirs.length !== 1) command.dirs = [];
      add(command, depth, outer);
    }
  };

  const add = (command: ShellCommand, depth: number, outer?: Part): void => {
    const part = command as Part;
    const first = part.words[0];
    part.program = !first || first.unknown ? "" : nameOf(first.matches?.[0] ?? first.text);
    part.args = part.words.slice(1).map((word) => word.text);
    part.outer = outer;
    parts.push(part);
    const named = [...part.words, ...(part.redirects ?? []).map(({ word }) => word)];
    for (const { matches } of named) words += (matches?.length ?? 1) * (part.dirs.length || 1);
    if (words > MAX_WORDS) throw new Error(`it names more than ${MAX_WORDS} words and files`);
    if (depth > MAX_DEPTH) throw new Error(`its commands nest more than ${MAX_DEPTH} deep`);
    const script = scriptOf(part);
    const inner = script ? [] : wrapped(part);
    if (script) read(script.map((word) => word.text).join(" "), depth + 1, part);
    for (const each of inner) add(each, depth + 1, part);
    const passed = script?.length ?? inner[0]?.words.length;
    if (passed && !script?.some((word) => word.unknown || word.matches)) {
      const own = part.words.slice(0, -passed).map((word) => word.text);
      part.transparent = TRANSPARENT.test(own.join(" "));
    }
  };

  read(text, 0);
  return { parts, problem };
}

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The words that a part hands to a shell as its script. */
function scriptOf({ program, args, words, redirects }: Part): ShellWord[] | undefined {
  if (program === "eval") return words.slice(args[0] === "--" ? 2 : 1);
  if (program === "trap") return words.slice(1, 2);
  if (program === "env" && args[0] === "-S") return words.slice(2);
  if (program === "watch") return words.slice(commandAt(program, args) + 1);
  if (!SHELLS.includes(program)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$|^--command$/.test(arg));
  if (flag < 0) return redirects?.filter(({ kind }) => kind === "text").map(({ word }) => word);
  const at = args.findIndex((arg, i) => i > flag && arg[0] !== "-");
  return at < 0 ? undefined : [words[at + 1]];
}

/** Where among a wrapper's arguments the command starts. */
function commandAt(program: string, args: string[]): number {
  const valued = WRAPPERS.get(program)?.split(" ") ?? [];
  let at = 0;
  while (args[at]?.[0] === "-") at += valued.includes(args[at]) ? 2 : 1;
  return TAKES_OPERAND.includes(program) ? at + 1 : at;
}

/** The commands that a part runs from among its own arguments. */
function wrapped({ program, args, words, dirs, pipeline }: Part): ShellCommand[] {
  if (program === "find") {
    const commands: ShellCommand[] = [];
    let run: ShellWord[] | undefined;
    for (const word of words) {
      if (word.text === ";" || word.text === "+") run = undefined;
      else if (run) run.push(word.text === "{}" ? SUPPLIED : word);
      else if (/^-(exec|ok)(dir)?$/.test(word.text)) {
        run = [];
        commands.push({ words: run, dirs, pipeline });
      }
    }
    return commands;
  }
  if (!WRAPPERS.has(program) || (program === "command" && /^-[vV]$/.test(args[0]))) return [];
  const run = words.slice(commandAt(program, args) + 1);
  const assigns: string[] = [];
  while (run.length > 0 && /^\w+=/.test(run[0].text)) assigns.push(run.splice(0, 1)[0].text);
  if (run.length === 0) return [];
  if (program === "xargs") run.push(SUPPLIED);
  return [{ assigns, words: run, dirs, pipeline }];
}

/** A rough reading of text that does not parse, so that deny entries and the floor still see it. */
function guess(text: string): ShellCommand[] {
  return text
    .replace(/["'\\]/g, "")
    .split(/[;&|()`\n]+/, MAX_WORDS + 1)
    .map((line) => line.split(/\s+/, MAX_WORDS + 1).filter(Boolean))
    .filter((words) => words.length > 0)
    .map((words, i) => ({ words: words.map((it) => ({ text: it })), dirs: [], pipeline: -i - 1 }));
}

/** A part's arguments from its subcommand on, past git's own options. */
export function afterGitOptions(args: string[]): string[] {
  let at = 0;
  while (args[at]?.[0] === "-")
    at += /^(-[Cc]|--(git-dir|work-tree|namespace))$/.test(args[at]) ? 2 : 1;
  return args.slice(at);
}

/** A part as it was typed, less its redirects. */
export const typed = ({ assigns = [], words }: Part): string =>
  [...assigns, ...words.map((word) => word.source ?? word.text)].join(" ");
