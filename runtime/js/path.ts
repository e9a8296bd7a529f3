import { host } from "./native";

export const sep = host.facts().sep;
export const delimiter = sep === "/" ? ":" : ";";

const isSeparator = (char?: string): boolean => char === "/" || char === sep;

function text(path: string): string {
  if (typeof path !== "string") throw new TypeError(`a path must be a string, not ${path}`);
  return path;
}

/** Where the last name in a path starts and ends. */
function lastName(path: string): [start: number, end: number] {
  let end = text(path).length;
  while (isSeparator(path[end - 1])) end--;
  let start = end;
  while (start > 0 && !isSeparator(path[start - 1])) start--;
  return [start, end];
}

export const isAbsolute = (path: string): boolean => host.isAbs(text(path));

export function normalize(path: string): string {
  const clean = host.clean(text(path));
  return isSeparator(path.at(-1)) && !clean.endsWith(sep) ? clean + sep : clean;
}

export const join = (...paths: string[]): string => normalize(paths.filter(text).join(sep));

export const resolve = (...paths: string[]): string =>
  host.clean(
    paths.reduce((base, path) => (isAbsolute(path) ? path : base + sep + path), host.cwd()),
  );

export function relative(from: string, to: string): string {
  const path = host.relative(resolve(from), resolve(to));
  return path === "." ? "" : path;
}

export function basename(path: string, suffix = ""): string {
  const name = path === suffix ? "" : text(path).slice(...lastName(path));
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

export function dirname(path: string): string {
  const [start] = lastName(path);
  if (start === 0) return isSeparator(path[0]) ? sep : ".";
  const dir = path.slice(0, start - 1);
  return dir === "" || (isAbsolute(path) && !isAbsolute(dir)) ? path.slice(0, start) : dir;
}

export function extname(path: string): string {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 && name !== ".." ? name.slice(dot) : "";
}

type Parts = { root: string; dir: string; base: string; ext: string; name: string };

export function parse(path: string): Parts {
  const root = isAbsolute(path) ? path.slice(0, path.search(/[\\/]/) + 1) : "";
  const [base, ext] = [basename(path), extname(path)];
  const dir = lastName(path)[0] === 0 ? root : dirname(path);
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

export function format({ root = "", dir, base, name = "", ext = "" }: Partial<Parts>): string {
  const file = base || name + (ext && !ext.startsWith(".") ? "." : "") + ext;
  return dir && dir !== root ? dir + sep + file : root + file;
}

const system = { sep, delimiter, isAbsolute, normalize, join, resolve, relative };
export const posix =
  sep === "/" ? { ...system, basename, dirname, extname, parse, format } : undefined;
