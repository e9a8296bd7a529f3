// The lines around grep's matches.
import { join, relative, resolve } from "node:path";
import type { FoundLines, Glrs, Reach } from "glrs";

interface Options {
  lines: number;
  /** Where the search began, which is the path that `reach` holds. */
  start: string;
  reach: Reach;
  named: (path: string) => string;
  /** `maxBytes` bounds the whole: the rows past it stay bare. */
  limits: { maxBytes: number; maxLineBytes: number };
}

/** Adds to each match's row its neighbours, as `path-line-text`. No line is given twice. */
export async function surround(
  g: Glrs,
  matches: FoundLines["matches"],
  rows: string[],
  { lines, start, reach, named, limits }: Options,
): Promise<string[]> {
  const blocks = [...rows];
  let room = limits.maxBytes;
  let shownTo = 0;
  for (let i = 0; i < matches.length && room > 0; i++) {
    const { path, line } = matches[i];
    const next = matches[i + 1]?.path === path ? matches[i + 1].line : Infinity;
    const from = Math.max(line - lines, shownTo + 1);
    const to = Math.min(line + lines, next - 1);
    const judged = reach.judged?.map((it) => join(it, relative(resolve(g.root, start), path)));
    const limit = to - from + 1;
    const { maxLineBytes } = limits;
    const range = { offset: from, limit, maxLineBytes, maxBytes: 2 * limit * maxLineBytes };
    // A match stands even if its file is gone by now, or is one that only grep takes for text.
    const read = await g.files.read(path, { ...range, ...reach, judged }).catch(() => undefined);
    const around = (read?.lines ?? []).map((text, n) => `${named(path)}-${from + n}-${text}`);
    const gap = i > 0 && (shownTo === 0 || from > shownTo + 1) ? ["--"] : [];
    const [before, after] = [around.slice(0, line - from), around.slice(line - from + 1)];
    const block = () => [...gap, ...before, rows[i], ...after].join("\n");
    // The first match is shown, with as much as fits.
    while (i === 0 && block().length >= room && before.length + after.length > 0) {
      if (before.length > after.length) before.shift();
      else after.pop();
    }
    blocks[i] = block();
    room -= blocks[i].length + 1;
    shownTo = next === Infinity ? 0 : line + after.length;
  }
  return blocks;
}
