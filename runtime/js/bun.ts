// The part of Bun's API that extensions commonly use.

import { command, Input, type StartOptions, supervise } from "./children";
import { Content, type Data, toBytes } from "./encoding";
import { Response } from "./fetch";
import { children, files, type Pipe } from "./native";
import { dirname } from "./path";
import { env } from "./process";
import { type ReadableStream, readPipe } from "./stream-web";
import { setTimeout } from "./timers-promises";
import { fileURLToPath } from "./url";

type Path = string | { href: string };
type SpawnOptions = StartOptions & { stdin?: Data; stdout?: string; stderr?: string };

const SIGNALS: Record<string, number> = { SIGHUP: 1, SIGINT: 2, SIGKILL: 9, SIGTERM: 15 };

class BunFile extends Content {
  constructor(readonly name: string) {
    super();
  }

  get size(): number {
    try {
      return files.stat(this.name).size;
    } catch {
      return 0;
    }
  }
  exists(): Promise<boolean> {
    const isFile = ({ mode }: { mode: number }): boolean => mode >> 12 !== 0o04;
    return files.stat.async(this.name).then(isFile, () => false);
  }
  bytes(): Promise<Uint8Array> {
    return files.read.async(this.name);
  }
  delete(): Promise<void> {
    return files.unlink.async(this.name);
  }
}

export const file = (path: Path): BunFile =>
  new BunFile(typeof path === "string" ? path : fileURLToPath(path));

export async function write(
  target: Path | BunFile,
  data: Data | BunFile | Response,
): Promise<number> {
  const { name } = target instanceof BunFile ? target : file(target);
  const bytes = typeof data === "object" && "bytes" in data ? await data.bytes() : toBytes(data);
  await files.mkdir.async(dirname(name), true, 0o777);
  await files.write.async(name, bytes, "w", 0o666);
  return bytes.length;
}

export const which = (name: string, { PATH = env.PATH } = {}): string | null =>
  children.which(name, PATH ?? "") || null;

export const sleep = (milliseconds: number): Promise<unknown> => setTimeout(milliseconds);

export { env };

function output(pipe: Pipe | null): ReadableStream<Data> | undefined {
  if (!pipe) return undefined;
  const stream = readPipe(pipe);
  return Object.assign(stream, { text: () => new Response(stream).text() });
}

class Subprocess {
  readonly pid: number;
  readonly stdin?: Input;
  readonly stdout?: ReadableStream<Data>;
  readonly stderr?: ReadableStream<Data>;
  readonly exited: Promise<number>;
  readonly kill: (signal?: string | number) => void;
  exitCode: number | null = null;
  signalCode: string | null = null;

  constructor(argv: string[], options: SpawnOptions) {
    const { stdin, stdout = "pipe", stderr } = options;
    const given = typeof stdin === "object" && stdin !== null;
    const piped = [stdin === "pipe" || given, stdout === "pipe", stderr === "pipe"];
    const child = children.start(command(argv, options, piped));
    this.pid = child.Pid;
    this.stdin = child.Stdin ? new Input(child.Stdin) : undefined;
    this.stdout = output(child.Stdout);
    this.stderr = output(child.Stderr);
    this.kill = (signal = "SIGTERM") => children.signal(child, String(signal));
    this.exited = supervise(child, options, () => this.kill(options.killSignal)).then((exit) => {
      [this.exitCode, this.signalCode] = [exit.status, exit.signal];
      return exit.status ?? 128 + (SIGNALS[exit.signal ?? ""] ?? 0);
    });
    if (given) this.stdin?.end(stdin);
  }

  /** No process keeps glrs running. */
  unref(): void {}
}

export const spawn = (
  argv: string[] | (SpawnOptions & { cmd: string[] }),
  options = {},
): Subprocess =>
  Array.isArray(argv) ? new Subprocess(argv, options) : new Subprocess(argv.cmd, argv);
