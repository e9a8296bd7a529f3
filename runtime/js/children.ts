// Starting a process, for node:child_process and Bun.spawn.

import { type AbortSignal, watch } from "./abort";
import { type Data, toBytes } from "./encoding";
import { type Child, type Command, children, type Exit, type Pipe } from "./native";
import { env } from "./process";
import { clearTimeout, setTimeout } from "./timers";

export type StartOptions = {
  cwd?: string;
  env?: Record<string, string | undefined>;
  detached?: boolean;
  signal?: AbortSignal;
  timeout?: number;
  killSignal?: string | number;
};

export const command = (argv: string[], options: StartOptions, piped: boolean[] = []): Command => ({
  Argv: argv.map(String),
  Env: Object.entries(options.env ?? env)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}`),
  Dir: options.cwd ?? "",
  Piped: [0, 1, 2].map((stream) => piped[stream] === true),
  Detached: options.detached === true,
});

/** Waits for the child to exit, and calls `kill` if its time runs out or its signal aborts. */
export async function supervise(
  child: Child,
  options: StartOptions,
  kill: () => void,
): Promise<Exit> {
  const timer = options.timeout ? setTimeout(kill, options.timeout) : undefined;
  const unwatch = options.signal && watch(options.signal, kill);
  const exit = await children.wait.async(child);
  clearTimeout(timer);
  unwatch?.();
  return exit;
}

/** A child's stdin. What is written after the child has stopped reading is dropped. */
export class Input {
  readonly #pipe: Pipe;
  #written: Promise<unknown> = Promise.resolve();

  constructor(pipe: Pipe) {
    this.#pipe = pipe;
  }

  write(data: Data, ...rest: unknown[]): boolean {
    const [encoding] = rest;
    const bytes = toBytes(data, typeof encoding === "string" ? encoding : undefined).slice();
    this.#written = this.#written
      .then(() => children.write.async(this.#pipe, bytes))
      .catch(() => {});
    const done = rest.at(-1);
    if (typeof done === "function") this.#written.then(() => done());
    return true;
  }

  flush(): Promise<unknown> {
    return this.#written;
  }

  end(data?: Data): Promise<void> {
    if (data) this.write(data);
    return this.#written.then(() => children.close(this.#pipe));
  }

  /** For `stdin.on("error", ...)`, which has nothing to hear. */
  on(): this {
    return this;
  }
}
