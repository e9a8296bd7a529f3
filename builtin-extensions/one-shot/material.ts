// What the user hands to a command besides the prompt: files and stdin.
import { resolve } from "node:path";
import type { Glrs, Image } from "glrs";

/** More than most windows hold. */
export const MAX_BYTES = 2 << 20;
export const TOO_LARGE = "is over the limit of 2 MiB";

/** A fault in the command line, for exit status 2. */
export class UsageError extends Error {}

export type Material = { attached: string; images: Image[] };

export function tagged(tag: string, text: string, path?: string): string {
  if (!text.trim()) return "";
  const attribute = path === undefined ? "" : ` path=${JSON.stringify(path)}`;
  const body = text.replaceAll(`</${tag}>`, `<\\/${tag}>`).trimEnd();
  return `<${tag}${attribute}>\n${body}\n</${tag}>`;
}

export const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");

/** Reads a file that the user named, from where they stand. */
export async function load(g: Glrs, path: string): Promise<{ text: string; image?: Image }> {
  const { lines, cuts, more, image } = await g.files
    .read(resolve(g.places.cwd, path), { maxBytes: MAX_BYTES, pipes: true })
    .catch((error: Error) => {
      throw new UsageError(error.message);
    });
  if (more || cuts.length > 0) throw new UsageError(`${path} ${TOO_LARGE}`);
  return { text: lines.join("\n"), image };
}

export async function gather(g: Glrs, paths: string[], piped: string): Promise<Material> {
  const blocks: string[] = [];
  const images: Image[] = [];
  for (const path of paths) {
    const { text, image } = await load(g, path);
    const stand = image ? `Image ${images.push(image)} of this message.` : "(empty)";
    blocks.push(tagged("file", text.trim() ? text : stand, path));
  }
  return { attached: paragraphs(...blocks, tagged("input", piped)), images };
}
