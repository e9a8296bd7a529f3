// Each operation of node:fs, written once. It yields its system calls, and fs.ts and
// fs-promises.ts make them on the loop or off it.

import { present } from "./buffer";
import { type Data, toBytes } from "./encoding";
import { codec, type FileFacts, files, type Native } from "./native";
import { dirname, join, resolve } from "./path";
import { fileURLToPath } from "./url";

type Path = string | { href: string };
type Options = {
  encoding?: string | null;
  flag?: string;
  mode?: number;
  recursive?: boolean;
  force?: boolean;
  withFileTypes?: boolean;
  throwIfNoEntry?: boolean;
};

export type Steps<Result = unknown> = Generator<(async: boolean) => unknown, Result, unknown>;
export type Operation = (...args: never[]) => Steps;

export const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 };

function* call<Args extends unknown[], Result>(
  native: Native<Args, Result>,
  ...args: Args
): Steps<Result> {
  return (yield (async) => (async ? native.async(...args) : native(...args))) as Result;
}

function at(path: Path): string {
  if (typeof path === "string") return path;
  if (!path?.href) throw new TypeError(`a path must be a string or a URL, not ${path}`);
  return fileURLToPath(path);
}

const optionsOf = (options?: Options | string | null): Options =>
  typeof options === "string" ? { encoding: options } : (options ?? {});

const milliseconds = (time: Date | number): number => (time instanceof Date ? +time : time * 1000);

class Kind {
  readonly #type: number;

  constructor(mode: number) {
    this.#type = mode >> 12;
  }

  isFile(): boolean {
    return this.#type === 0o10;
  }
  isDirectory(): boolean {
    return this.#type === 0o04;
  }
  isSymbolicLink(): boolean {
    return this.#type === 0o12;
  }
  isFIFO(): boolean {
    return this.#type === 0o01;
  }
  isSocket(): boolean {
    return this.#type === 0o14;
  }
}

type Dirent = Kind & { name: string; parentPath: string };
type Stats = Kind & FileFacts & { mtime: Date };

function* stats(
  native: typeof files.stat,
  path: Path,
  options?: Options,
): Steps<Stats | undefined> {
  try {
    const facts = yield* call(native, at(path));
    return Object.assign(new Kind(facts.mode), facts, { mtime: new Date(facts.mtimeMs) });
  } catch (error) {
    const missing = (error as { code?: string }).code === "ENOENT";
    if (missing && options?.throwIfNoEntry === false) return undefined;
    throw error;
  }
}

function write(path: Path, data: Data, options: Options, usual: string): Steps {
  const bytes = toBytes(data, options.encoding ?? undefined);
  return call(files.write, at(path), bytes, options.flag ?? usual, options.mode ?? 0o666);
}

function* copyFile(from: Path, to: Path, flags = 0): Steps<void> {
  const { mode } = yield* call(files.stat, at(from));
  const flag = flags & constants.COPYFILE_EXCL ? "wx" : "w";
  yield* write(to, yield* call(files.read, at(from)), { mode: mode & 0o777 }, flag);
}

function* cp(from: Path, to: Path, options: Options = {}): Steps<void> {
  const kind = new Kind((yield* call(files.lstat, at(from))).mode);
  if (kind.isDirectory() && !options.recursive) {
    throw new Error(`${at(from)} is a folder: pass { recursive: true } to copy it`);
  }
  if (kind.isDirectory() && join(resolve(at(to)), "/").startsWith(join(resolve(at(from)), "/"))) {
    throw new Error(`cannot copy ${at(from)} into itself`);
  }
  yield* call(files.mkdir, kind.isDirectory() ? at(to) : dirname(at(to)), true, 0o777);
  if (kind.isDirectory()) {
    for (const { name } of yield* call(files.list, at(from))) {
      yield* cp(join(at(from), name), join(at(to), name), options);
    }
  } else if (yield* stats(files.lstat, to, { throwIfNoEntry: false })) {
    if (options.force !== false) yield* copyFile(from, to);
  } else if (kind.isSymbolicLink()) {
    yield* call(files.symlink, yield* call(files.readlink, at(from)), at(to));
  } else {
    yield* copyFile(from, to);
  }
}

export const operations: Record<string, Operation> = {
  *readFile(path: Path, options?: Options | string) {
    const { encoding } = optionsOf(options);
    const bytes = yield* call(files.read, at(path));
    return encoding ? codec.decode(bytes, encoding) : present(bytes);
  },
  *readdir(path: Path, options?: Options | string) {
    const { recursive, withFileTypes } = optionsOf(options);
    const found: (Dirent | string)[] = [];
    const folders = [""];
    for (const folder of folders) {
      const parentPath = folder ? join(at(path), folder) : at(path);
      for (const { name, mode } of yield* call(files.list, parentPath)) {
        const entry = Object.assign(new Kind(mode), { name, parentPath });
        const inner = folder ? join(folder, name) : name;
        found.push(withFileTypes ? entry : inner);
        if (recursive && entry.isDirectory()) folders.push(inner);
      }
    }
    return found;
  },
  writeFile: (path: Path, data: Data, options?: Options | string) =>
    write(path, data, optionsOf(options), "w"),
  appendFile: (path: Path, data: Data, options?: Options | string) =>
    write(path, data, optionsOf(options), "a"),
  mkdir: (path: Path, options: Options | number = {}) => {
    const { recursive = false, mode = 0o777 }: Options =
      typeof options === "number" ? { mode: options } : options;
    return call(files.mkdir, at(path), recursive, mode);
  },
  rm: (path: Path, { recursive = false, force = false }: Options = {}) =>
    call(files.rm, at(path), recursive, force),
  utimes: (path: Path, accessed: Date | number, modified: Date | number) =>
    call(files.utimes, at(path), milliseconds(accessed), milliseconds(modified)),
  chmod: (path: Path, mode: number | string) =>
    call(files.chmod, at(path), typeof mode === "string" ? Number.parseInt(mode, 8) : mode),
  stat: (path: Path, options?: Options) => stats(files.stat, path, options),
  lstat: (path: Path, options?: Options) => stats(files.lstat, path, options),
  access: (path: Path, mode = 0) => call(files.access, at(path), mode),
  rename: (from: Path, to: Path) => call(files.rename, at(from), at(to)),
  symlink: (target: Path, path: Path) => call(files.symlink, at(target), at(path)),
  readlink: (path: Path) => call(files.readlink, at(path)),
  realpath: (path: Path) => call(files.realpath, at(path)),
  unlink: (path: Path) => call(files.unlink, at(path)),
  rmdir: (path: Path) => call(files.rmdir, at(path)),
  mkdtemp: (prefix: string) => call(files.mkdtemp, prefix),
  copyFile,
  cp,
};

/** Runs an operation's steps on the loop. */
export function runSync(steps: Steps): unknown {
  let step = steps.next();
  while (!step.done) {
    let result: unknown;
    try {
      result = step.value(false);
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

/** Runs an operation with its system calls off the loop. */
export async function runAsync(operation: Operation, args: never[]): Promise<unknown> {
  const steps = operation(...args);
  let step = steps.next();
  while (!step.done) {
    step = await (step.value(true) as Promise<unknown>).then(
      (result) => steps.next(result),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}
