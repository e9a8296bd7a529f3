// Keeps out of a review the files that the model may not read.
import { lstatSync, readlinkSync } from "node:fs";
import type { Glrs } from "glrs";

const ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const NAMING = /^(?:(?:---|\+\+\+) |(rename|copy) (?:from|to) )([^\t]+)/;

/** Undoes the quoting that git gives an unusual name. */
export function unquote(name: string): string {
  if (name[0] !== '"') return name;
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal = "", sign: string) => {
    if (!octal) return String.fromCharCode(ESCAPES[sign] ?? sign.charCodeAt(0));
    const digits: string[] = octal.split("\\").slice(1);
    return Buffer.from(digits.map((byte) => Number.parseInt(byte, 8))).toString();
  });
}

/** The names, old and new, of the file whose content one part of a diff shows. */
function pathsIn(part: string): Set<string> {
  const paths = new Set<string>();
  for (const line of part.split("\n@@", 1)[0].split("\n")) {
    const [, moved, name] = NAMING.exec(line) ?? [];
    if (name && name !== "/dev/null") paths.add(unquote(name).slice(moved ? 0 : "a/".length));
  }
  return paths;
}

/** A repository may have a folder named ~. */
const literal = (path: string): string => path.replace(/^~/, "./~");

function leaveOut(g: Glrs, path: string, why: string): void {
  console.error(g.reveal(`Left out ${path}: ${why.replace(/^ERROR: |\n.*/gs, "")}`));
}

/** Asks the guards about each file, as if the model had called `read` on it. */
export async function readable(g: Glrs, diff: string): Promise<string> {
  const allowed = async (part: string): Promise<boolean> => {
    for (const path of pathsIn(part)) {
      const { failed, content } = await g.call("read", { path: literal(path) }, { dryRun: true });
      if (!failed) continue;
      leaveOut(g, path, content);
      return false;
    }
    return true;
  };
  const kept: string[] = [];
  for (const part of diff.split("\ndiff --").map((it, at) => (at > 0 ? `diff --${it}` : it))) {
    if (await allowed(part)) kept.push(part);
  }
  return kept.join("\n");
}

/** Reads all of an untracked file, through the guards, and stops once it is past `room`. */
export async function newFile(g: Glrs, path: string, room: number): Promise<string> {
  // As in git's own diff, a link stands for itself, and not for what it leads to.
  const file = `${g.root}/${path}`;
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
    return `A link to ${readlinkSync(file)}`;
  }
  let text = "";
  for (let offset = 1; offset > 0 && text.length <= room; ) {
    const { content, failed } = await g.call("read", { path: literal(path), offset });
    if (failed) {
      leaveOut(g, path, content);
      return "";
    }
    const more = /\n\[lines .*; read on with offset=(\d+)\]/.exec(content);
    text += `${content.slice(0, more?.index)}\n`;
    offset = Number(more?.[1] ?? 0);
  }
  return text;
}
