import type { Glrs, Line, SearchGaps, SearchScope, ToolCall } from "glrs";
import { expandHome, reach, withHome } from "./reach";
import { MAX_CHARS, summary } from "./render";
import { count, flag, object, text } from "./schema";

type Search = {
  pattern: string;
  path?: string;
  includeIgnored?: boolean;
  maxResults?: number;
};

type Grep = Search & {
  glob?: string;
  ignoreCase?: boolean;
  fixedString?: boolean;
  context?: number;
};

const MAX_LINE_BYTES = 400;

const includeIgnored = flag("Also search what .gitignore lists");

export function grep(g: Glrs): void {
  g.tool<Grep>({
    name: "grep",
    description:
      "Find the lines that match a regular expression (RE2: no lookaround), as path:line:text.",
    access: "read",
    input: object(
      { pattern: text() },
      {
        path: text("A folder or file; by default the project root"),
        glob: text("Only these files, such as *.{ts,tsx} or !*_test.go"),
        ignoreCase: flag(),
        fixedString: flag("The pattern is plain text"),
        context: { ...count("Lines to show around each match", 100), minimum: 0 },
        includeIgnored,
        maxResults: count("By default 100", 500),
      },
    ),
    prepare: (input) => withHome(g, input),
    async execute(input, signal, call) {
      const { matches, more, gaps } = await g.files.grep(input.pattern, {
        ...scope(input, signal, call),
        glob: input.glob,
        fixed: input.fixedString,
        ignoreCase: input.ignoreCase,
        limit: input.maxResults ?? 100,
        maxLineBytes: MAX_LINE_BYTES,
      });
      const named = (path: string) =>
        path.startsWith(`${g.root}/`) ? path.slice(g.root.length + 1) : path;
      let rows = matches.map(
        ({ path, line, text, column }) =>
          `${named(path)}:${line}:${text}${column ? ` [part of a long line, from column ${column}]` : ""}`,
      );
      if (input.context) {
        const limits = { maxLineBytes: MAX_LINE_BYTES, maxBytes: MAX_CHARS };
        const { surround } = await import("./surround");
        rows = await surround(g, matches, rows, {
          lines: input.context,
          start: input.path ?? ".",
          named,
          reach: reach(signal, call),
          limits,
        });
      }
      return listing(rows, more, gaps, { noun: "matches", none: none("No matches", input) });
    },
    renderResult: found,
  });
}

export function glob(g: Glrs): void {
  g.tool<Search>({
    name: "glob",
    description:
      "List the files that match a pattern such as src/**/*.ts, newest first. A pattern with no " +
      "slash matches names at any depth.",
    access: "read",
    input: object(
      { pattern: text() },
      {
        path: text("The folder that the pattern and the results start from"),
        includeIgnored,
        maxResults: count("By default 200", 1000),
      },
    ),
    prepare: (input) => ({ ...withHome(g, input), pattern: expandHome(g, input.pattern) }),
    async execute(input, signal, call) {
      const { paths, total, gaps } = await g.files.glob(input.pattern, {
        ...scope(input, signal, call),
        limit: input.maxResults ?? 200,
      });
      const words = { noun: "files", none: none("No files match", input) };
      return listing(paths, total > paths.length, gaps, words);
    },
    renderResult: found,
  });
}

/** A guard keeps paths out of a search by attaching their globs as `hidden`. */
function scope({ path, includeIgnored }: Search, signal: AbortSignal, call: ToolCall): SearchScope {
  const exclude = call.context.hidden as string[] | undefined;
  return {
    ...reach(signal, call),
    path,
    exclude,
    dotfiles: true,
    ignored: includeIgnored,
  };
}

const none = (text: string, { includeIgnored }: Search): string =>
  includeIgnored ? `${text}.` : `${text}. Ignored files need includeIgnored.`;

function listing(
  rows: string[],
  more: boolean,
  { excluded, unreadable }: SearchGaps,
  words: { noun: string; none: string },
): { content: string; data: string } {
  let room = MAX_CHARS;
  const lines = rows.filter((row) => {
    room -= row.length + 1;
    return room >= 0;
  });
  const shown = lines.length;
  const cut = more || shown < rows.length;
  if (cut) {
    const advice = shown < rows.length ? "" : ", or raise maxResults";
    lines.push(`[truncated at ${shown} ${words.noun}]`, `[narrow the pattern or path${advice}]`);
  } else if (shown === 0) {
    lines.push(words.none);
  }
  if (excluded) lines.push(`[${excluded} protected path(s) were left out]`);
  if (unreadable) lines.push(`[${unreadable} path(s) could not be read]`);
  return { content: lines.join("\n"), data: `${shown}${cut ? "+" : ""} found` };
}

function found(_result: string, ok: boolean, call: { input: Search; data: unknown }): Line[] {
  const { pattern, path } = call.input;
  return ok ? [summary(path ? `${pattern} in ${path}` : pattern, call.data as string)] : [];
}
