// The Go half of the built-in modules, which native.go binds.

/** Runs on the loop when called, or off it through `async`. */
export interface Native<Args extends unknown[], Result> {
  (...args: Args): Result;
  async(...args: Args): Promise<Result>;
}

export const timers: {
  start(callback: () => void, milliseconds: number): number;
  stop(id: number): void;
};

export const host: {
  print(level: string, text: string): void;
  facts(): {
    platform: string;
    arch: string;
    pid: number;
    argv: string[];
    cpus: number;
    sep: string;
  };
  cwd(): string;
  environ(): string[];
  homedir(): string;
  tmpdir(): string;
  hostname(): string;
  /** Milliseconds since the runtime started. */
  now(): number;
  clean(path: string): string;
  isAbs(path: string): boolean;
  relative(from: string, to: string): string;
  /** The places in authors' sources where an error was made, innermost first. */
  frames(error: Error): string[];
};

export const codec: {
  encode(text: string, encoding: string): Uint8Array;
  decode(bytes: Uint8Array, encoding: string): string;
  segment(text: string, granularity: string): string[];
};

export const crypto: {
  fill(bytes: Uint8Array): void;
  equal(a: Uint8Array, b: Uint8Array): boolean;
  digest(algorithm: string, data: Uint8Array, keyed: boolean, key?: Uint8Array): Uint8Array;
};

export const urls: {
  parse(address: string, base: string): Record<string, string>;
  set(address: string, part: string, value: string): Record<string, string>;
};

export type FileFacts = { size: number; mode: number; mtimeMs: number };

export const files: {
  read: Native<[path: string], Uint8Array>;
  write: Native<[path: string, data: Uint8Array, flag: string, mode: number], void>;
  list: Native<[path: string], { name: string; mode: number }[]>;
  stat: Native<[path: string], FileFacts>;
  lstat: Native<[path: string], FileFacts>;
  access: Native<[path: string, mode: number], void>;
  chmod: Native<[path: string, mode: number], void>;
  rename: Native<[from: string, to: string], void>;
  symlink: Native<[target: string, path: string], void>;
  readlink: Native<[path: string], string>;
  realpath: Native<[path: string], string>;
  unlink: Native<[path: string], void>;
  rmdir: Native<[path: string], void>;
  rm: Native<[path: string, recursive: boolean, force: boolean], void>;
  mkdtemp: Native<[prefix: string], string>;
  mkdir: Native<[path: string, recursive: boolean, mode: number], void>;
  utimes: Native<[path: string, accessedMs: number, modifiedMs: number], void>;
};

export type Pipe = { readonly pipe: unique symbol };
export type Child = { Pid: number; Stdin: Pipe | null; Stdout: Pipe | null; Stderr: Pipe | null };
export type Exit = { status: number | null; signal: string | null };
export type Command = {
  Argv: string[];
  Env: string[];
  Dir: string;
  Piped: boolean[];
  Detached: boolean;
};

export const children: {
  start(command: Command): Child;
  /** Stands in for a child that could not start: its streams are at their ends. */
  closed(): Child;
  /** `cut` is the error code of the limit that ended the process, if one did. */
  run(
    command: Command,
    input: Uint8Array,
    timeout: number,
    limit: number,
  ): Exit & { pid: number; cut: string | null; stdout: Uint8Array; stderr: Uint8Array };
  wait: Native<[Child], Exit>;
  signal(child: Child, signal: string): void;
  /** Gives no bytes at the end. */
  read: Native<[Pipe], Uint8Array>;
  write: Native<[Pipe, Uint8Array], void>;
  close(pipe: Pipe): void;
  which(name: string, path: string): string;
  kill(pid: number, signal: string): void;
};

export type ResponseHead = {
  status: number;
  statusText: string;
  headers: [string, string][];
  url: string;
  redirected: boolean;
};

export const http: {
  send(
    request: { URL: string; Method: string; Redirect: string; Headers: [string, string][] },
    body: Uint8Array,
    signal: unknown,
  ): Promise<[ResponseHead, Pipe]>;
};
