// Tells the shell commands that cannot change a file, and so need no snapshot.
import type { Glrs, GuardedCall, ShellCommand } from "glrs";

const PROGRAMS = /^(cat|cd|echo|grep|head|ls|pwd|rg|stat|tail|true|wc|which)$/;
const GIT_COMMANDS = /^(diff|log|show|status)$/;
/** With these, rg or git writes a file or runs a program. */
const OPTIONS = /^--(ou|pre|hostname-bin|ext)/;

export function onlyLooks(g: Glrs, { extension, name, input }: GuardedCall): boolean {
  if (extension !== "tools" || name !== "bash") return false;
  try {
    const { commands, problem } = g.shell.parse(input.command as string);
    return !problem && commands.every(looks);
  } catch {
    return false; // too long to parse
  }
}

function looks({ assigns, words, redirects = [] }: ShellCommand): boolean {
  const [program, command] = words.map(({ text }) => text);
  return (
    (program === "git" ? GIT_COMMANDS.test(command) : PROGRAMS.test(program)) &&
    !assigns?.length &&
    words.every(({ text, unknown }) => !unknown && !OPTIONS.test(text)) &&
    redirects.every(({ kind, word }) => kind !== "write" || word.text === "/dev/null")
  );
}
