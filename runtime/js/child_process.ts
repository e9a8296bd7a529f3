import { asBuffer, type Buffer, present } from "./buffer";
import { command, Input, type StartOptions, supervise } from "./children";
import { concat, type Data, TextDecoder, toBytes } from "./encoding";
import { EventEmitter } from "./events";
import { type Child, children, type Exit, type Pipe } from "./native";
import { platform } from "./process";
import { ReadableStream, readPipe } from "./stream-web";

type Options = StartOptions & {
  shell?: boolean | string;
  stdio?: string | (string | null)[];
  encoding?: string | null;
  input?: Data;
  maxBuffer?: number;
};
type Text = string | Buffer;
type Callback = (error: Error | null, stdout: Text, stderr: Text) => void;
type Rest = (string[] | Options | Callback | undefined)[];
type Invocation = { argv: string[]; options: Options; callback?: Callback };

const MAX_BUFFER = 64 << 20;

/** Sorts out the optional arguments that all of this module's functions take. */
function invocation(file: string, rest: Rest, defaults: Options = {}): Invocation {
  const given = rest.find((item) => typeof item === "object" && !Array.isArray(item));
  const options: Options = { ...defaults, ...given };
  const callback = rest.find((item) => typeof item === "function");
  const argv = [file, ...(rest.find((item) => Array.isArray(item)) ?? [])];
  const shell = options.shell ?? defaults.shell;
  if (!shell) return { argv, options, callback };
  const [usual, flag] = platform === "win32" ? ["cmd.exe", "/c"] : ["/bin/sh", "-c"];
  return { argv: [shell === true ? usual : shell, flag, argv.join(" ")], options, callback };
}

/** A child's stdout or stderr, read through "data" events or with `for await`. */
class Output extends EventEmitter {
  readonly ended: Promise<void>;
  readonly #pipe: Pipe;
  #decoder?: TextDecoder;
  #unheard: Uint8Array[] = [];
  #done = false;

  constructor(pipe: Pipe) {
    super();
    this.#pipe = pipe;
    this.ended = this.#read();
  }

  async #read(): Promise<void> {
    let held = 0;
    for await (const chunk of readPipe(this.#pipe)) {
      const bytes = toBytes(chunk);
      if (this.listenerCount("data") === 0) held += bytes.length;
      if (held <= MAX_BUFFER || this.listenerCount("data") > 0) this.#unheard.push(bytes);
      this.#deliver();
    }
    this.#done = true;
    this.emit("end");
    this.emit("close");
  }

  #deliver(): void {
    if (this.listenerCount("data") === 0) return;
    for (const bytes of this.#unheard.splice(0)) {
      try {
        this.emit("data", this.#decoder?.decode(bytes, { stream: true }) ?? asBuffer(bytes));
      } catch (error) {
        Promise.reject(error); // reported as uncaught, while the reading goes on
      }
    }
  }

  override on(name: string | symbol, listener: (...args: never[]) => void): this {
    if (name === "data") queueMicrotask(() => this.#deliver());
    return super.on(name, listener);
  }

  setEncoding(encoding: string): this {
    this.#decoder = new TextDecoder(encoding, { ignoreBOM: true });
    return this;
  }

  destroy(): void {
    children.close(this.#pipe);
  }

  [Symbol.asyncIterator](): AsyncIterator<Text, undefined> {
    return new ReadableStream<Text>({
      start: (controller) => {
        this.on("data", controller.enqueue).on("end", controller.close).#deliver();
        if (this.#done) controller.close();
      },
      cancel: () => this.removeAllListeners("data").destroy(),
    })[Symbol.asyncIterator]();
  }
}

export class ChildProcess extends EventEmitter {
  pid?: number;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  stdin: Input | null = null;
  stdout: Output | null = null;
  stderr: Output | null = null;
  readonly #child?: Child;

  constructor({ argv, options }: Invocation) {
    super();
    const { stdio = "pipe" } = options;
    const piped = [0, 1, 2].map(
      (i) => ((Array.isArray(stdio) ? stdio[i] : stdio) ?? "pipe") === "pipe",
    );
    let exited: Promise<Exit>;
    let child: Child;
    try {
      child = children.start(command(argv, options, piped));
      this.pid = child.Pid;
      this.#child = child;
      queueMicrotask(() => this.emit("spawn"));
      exited = supervise(child, options, () => this.kill(options.killSignal));
    } catch (error) {
      child = children.closed();
      queueMicrotask(() => this.emit("error", error));
      exited = Promise.resolve({ status: -2, signal: null });
    }
    this.stdin = child.Stdin && new Input(child.Stdin);
    this.stdout = child.Stdout && new Output(child.Stdout);
    this.stderr = child.Stderr && new Output(child.Stderr);
    exited.then(({ status, signal }) => {
      [this.exitCode, this.signalCode] = [status, signal];
      Promise.all([this.stdout?.ended, this.stderr?.ended]).then(() =>
        this.emit("close", status, signal),
      );
      if (options.signal?.aborted) this.emit("error", options.signal.reason);
      if (this.#child) this.emit("exit", status, signal);
    });
  }

  kill(signal: string | number = "SIGTERM"): boolean {
    if (!this.#child) return false;
    children.signal(this.#child, String(signal));
    this.killed = true;
    return true;
  }

  /** No process keeps glrs running. */
  unref(): void {}
}

const failure = (argv: string[], stderr: Text): string =>
  `Command failed: ${argv.join(" ")}\n${stderr}`;

function buffered(call: Invocation): ChildProcess {
  const { encoding, maxBuffer = MAX_BUFFER } = call.options;
  const child = new ChildProcess({ ...call, options: { ...call.options, stdio: "pipe" } });
  const failed = new Error(); // made now, while the caller's position is on the stack
  let error: Error | null = null;
  const gather = (output: Output | null): (() => Text) => {
    const parts: Uint8Array[] = [];
    let size = 0;
    output?.on("data", (chunk: Text) => {
      const bytes = toBytes(chunk);
      size += bytes.length;
      if (size <= maxBuffer) {
        parts.push(bytes);
        return;
      }
      error ??= new RangeError(
        `${call.argv.join(" ")} printed more than maxBuffer (${maxBuffer} bytes)`,
      );
      child.kill("SIGKILL");
    });
    return () => present(concat(parts), encoding);
  };
  const [stdout, stderr] = [gather(child.stdout), gather(child.stderr)];
  child.on("error", (cause: Error) => {
    error ??= cause;
  });
  return child.on("close", (code: number | null, signal: string | null) => {
    if (code !== 0) {
      const message = failure(call.argv, stderr());
      error ??= Object.assign(failed, { message, code, signal, killed: child.killed });
    }
    call.callback?.(error, stdout(), stderr());
  });
}

function bufferedWith(defaults: Options): (file: string, ...rest: Rest) => ChildProcess {
  const run = (file: string, ...rest: Rest): ChildProcess =>
    buffered(invocation(file, rest, defaults));
  const promised = (file: string, ...rest: Rest): Promise<unknown> => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = run(file, ...rest, (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return Object.assign(promise, { child });
  };
  return Object.assign(run, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
}

type Finished = Exit & { pid: number; stdout: Text | null; stderr: Text | null; error?: unknown };

function finish({ argv, options }: Invocation): Finished {
  const { input = "", timeout = 0, maxBuffer = MAX_BUFFER, encoding } = options;
  try {
    const { cut, ...run } = children.run(
      command(argv, options),
      toBytes(input),
      timeout,
      maxBuffer,
    );
    const output = { stdout: present(run.stdout, encoding), stderr: present(run.stderr, encoding) };
    if (!cut) return { ...run, ...output };
    const limit = cut === "ETIMEDOUT" ? "timeout" : "maxBuffer";
    const error = new Error(`${cut}: ${argv.join(" ")} went past its ${limit}`);
    return { ...run, ...output, error: Object.assign(error, { code: cut }) };
  } catch (error) {
    return { pid: 0, status: null, signal: null, stdout: null, stderr: null, error };
  }
}

function checked(call: Invocation): Text | null {
  const { error, ...result } = finish(call);
  if (!error && result.status === 0) return result.stdout;
  throw Object.assign(error ?? new Error(failure(call.argv, result.stderr ?? "")), result);
}

export const exec = bufferedWith({ shell: true, encoding: "utf8" });
export const execFile = bufferedWith({ encoding: "utf8" });
export const spawn = (file: string, ...rest: Rest): ChildProcess =>
  new ChildProcess(invocation(file, rest));
export const spawnSync = (file: string, ...rest: Rest): Finished => finish(invocation(file, rest));
export const execFileSync = (file: string, ...rest: Rest): Text | null =>
  checked(invocation(file, rest));
export const execSync = (script: string, ...rest: Rest): Text | null =>
  checked(invocation(script, rest, { shell: true }));
