import type { Excerpt, Glrs, ToolResult } from "glrs";
import { reach, withHome } from "./reach";
import { MAX_CHARS, summary } from "./render";
import { count, object, path } from "./schema";
import type { Versions } from "./versions";

type Input = {
  path: string;
  offset?: number;
  limit?: number;
  column?: number;
};

const MAX_LINES = 2000;
const MAX_LINE_BYTES = 2000;

export function read(g: Glrs, versions: () => Promise<Versions>): void {
  g.tool<Input>({
    name: "read",
    description:
      "Read a text file or look at an image. Each line comes as number|text, and the number and " +
      "bar are not in the file. A long file comes in parts.",
    access: "read",
    input: object(
      { path },
      {
        offset: count("The first line, from 1"),
        limit: count("How many lines"),
        column: count("Where to take up a line that was cut"),
      },
    ),
    prepare: (input) => withHome(g, input),
    async execute({ path, offset = 1, limit = MAX_LINES, column }, signal, call) {
      (await versions()).reading(path, call);
      const excerpt = await g.files.read(path, {
        ...reach(signal, call),
        offset,
        column,
        limit: Math.min(limit, MAX_LINES),
        maxLineBytes: limit === 1 ? MAX_CHARS / 2 : MAX_LINE_BYTES,
        maxBytes: MAX_CHARS,
      });
      if (excerpt.image) {
        return { content: `${path} (${excerpt.image.mediaType})`, images: [excerpt.image] };
      }
      return excerpt.lines.length > 0 ? numbered(excerpt, offset) : "[the file is empty]";
    },
    renderResult: (_result, ok, { input, data }) =>
      ok ? [summary(input.path, data as string | undefined)] : [],
  });
}

function numbered({ lines, cuts, more, total, replaced }: Excerpt, offset: number): ToolResult {
  const cutAt = new Map(cuts.map((cut) => [cut.line, cut]));
  const rows: string[] = [];
  let room = MAX_CHARS;
  for (const text of lines) {
    const line = offset + rows.length;
    const cut = cutAt.get(line);
    const rest = cut
      ? ` [cut from ${cut.length} bytes; read on with offset=${line} limit=1 column=${cut.column}]`
      : "";
    const row = `${line}|${text}${rest}`;
    room -= row.length + 1;
    if (room < 0) break;
    rows.push(row);
  }
  const next = offset + rows.length;
  const span = `lines ${offset}-${next - 1}${total ? ` of ${total}` : ""}`;
  if (more || rows.length < lines.length) rows.push(`[${span}; read on with offset=${next}]`);
  if (replaced)
    rows.push("[bytes that are not UTF-8 are shown as \uFFFD; edit leaves them as they are]");
  return { content: rows.join("\n"), data: span };
}
