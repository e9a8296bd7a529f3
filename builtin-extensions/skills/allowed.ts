// Reads allowed-tools entries: `read`, `mcp__docs__*`, `Bash(git log:*)`, `Edit(docs/**)`.
import type { Glrs, GuardedCall, SkillSummary } from "glrs";

/** The pattern of each entry that names the tool. "" permits every call. */
export function permissions(skill: SkillSummary, tool: string): string[] {
  // Skills are shared with other agents, which write web_fetch as WebFetch.
  const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");
  return skill.allowedTools.flatMap((entry) => {
    // A bracket that is left open still narrows.
    const [, name, pattern = ""] = entry.match(/^([^(]*)(?:\((.*?)\)?$)?/s) ?? [];
    return fits(plain(name), plain(tool)) ? [pattern.trim().replace(/^\*$/, "")] : [];
  });
}

/** Why the skill's patterns forbid a call, if they do. */
export function refusal(g: Glrs, skill: SkillSummary, call: GuardedCall): string | undefined {
  const patterns = permissions(skill, call.name);
  if (call.name === "activate_skill" || patterns.includes("")) return undefined;
  const globs = patterns.flatMap((pattern) => pattern.split(",")).flatMap(spellings);
  const subjects = subjectsOf(g, call);
  if (subjects?.every((subject) => globs.some((glob) => fits(glob, subject)))) return undefined;
  return `the skill ${skill.name} allows ${call.name} only for: ${patterns.join(", ")}`;
}

/** `git:*` and `git *` stand for git with or without arguments. */
function spellings(pattern: string): string[] {
  const [, head, wild] = pattern.trim().match(/^(.*?)([: ]\*)?$/s) ?? [];
  return [head, head.replace(/^\.\//, "")].flatMap((it) => (wild ? [it, `${it} *`] : [it]));
}

/** What the patterns must cover: commands, hosts or paths. Undefined if that cannot be told. */
function subjectsOf(g: Glrs, { input }: GuardedCall): string[] | undefined {
  if (typeof input.command === "string") {
    const { commands, problem } = g.shell.parse(input.command);
    const doesMore = commands.some(
      ({ assigns, redirects }) =>
        assigns?.length ||
        redirects?.some(({ kind, word }) => kind === "write" && word.text !== "/dev/null"),
    );
    if (problem || doesMore) return undefined;
    return commands.map(({ words }) => words.map((word) => word.text).join(" "));
  }
  if (Array.isArray(input.urls)) return input.urls.map((url) => `domain:${new URL(url).hostname}`);
  const paths = (Array.isArray(input.files) ? input.files : [input]).map(({ path }) => path);
  if (paths.some((path) => typeof path !== "string")) return undefined;
  const root = `${g.files.resolve(".")}/`;
  return paths
    .map((path) => g.files.resolve(path))
    .map((path) => (path.startsWith(root) ? path.slice(root.length) : path));
}

/** Matches a pattern in which * is any text. It uses no regular expression, which could backtrack. */
function fits(pattern: string, text: string): boolean {
  const [first, ...parts] = pattern.replaceAll("**/", "*").split("*");
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of parts) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(first) && text.slice(at).endsWith(last);
}
