// Web streams. Each side holds one chunk ahead at most; queuing strategies are not read.

import { type Data, TextDecoder } from "./encoding";
import { children, type Pipe } from "./native";

type Read<T> = { done: false; value: T } | { done: true; value: undefined };
type Controller<T> = {
  enqueue(chunk: T): void;
  close(): void;
  error(reason: unknown): void;
  readonly desiredSize: number;
};
type Source<T> = {
  start?(controller: Controller<T>): unknown;
  pull?(controller: Controller<T>): unknown;
  cancel?(reason: unknown): unknown;
};
type Reader<T> = {
  read(): Promise<Read<T>>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
};

const DONE = { done: true, value: undefined } as const;

export class ReadableStream<T = unknown> {
  locked = false;
  readonly #source: Source<T>;
  readonly #controller: Controller<T>;
  #chunks: T[] = [];
  #next = 0;
  #readers: PromiseWithResolvers<Read<T>>[] = [];
  #end?: { failed: boolean; reason?: unknown };
  #busy = false;
  #pullAgain = false;

  constructor(source: Source<T> = {}) {
    const queued = (): number => this.#chunks.length - this.#next;
    this.#source = source;
    this.#controller = {
      enqueue: (value) => {
        if (this.#end) throw new TypeError("the stream is closed");
        const reader = this.#readers.shift();
        if (reader) reader.resolve({ done: false, value });
        else this.#chunks.push(value);
        this.#pull();
      },
      close: () => this.#finish(false),
      error: (reason) => this.#finish(true, reason),
      get desiredSize() {
        return 1 - queued();
      },
    };
    this.#busy = true;
    this.#whenDone(source.start?.(this.#controller));
  }

  static from<T>(items: AsyncIterable<T> | Iterable<T>): ReadableStream<T> {
    const iterator =
      Symbol.asyncIterator in items ? items[Symbol.asyncIterator]() : items[Symbol.iterator]();
    return new ReadableStream<T>({
      async pull(controller) {
        const { done, value } = await iterator.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => iterator.return?.(),
    });
  }

  #whenDone(work: unknown): void {
    Promise.resolve(work).then(() => {
      this.#busy = false;
      if (this.#pullAgain) this.#pull();
    }, this.#controller.error);
  }

  #pull(): void {
    this.#pullAgain = this.#busy;
    if (this.#busy || this.#end || this.#readers.length === 0) return;
    this.#busy = true;
    this.#whenDone((async () => this.#source.pull?.(this.#controller))());
  }

  #finish(failed: boolean, reason?: unknown): void {
    this.#end ??= { failed, reason };
    for (const reader of this.#readers.splice(0)) {
      if (failed) reader.reject(reason);
      else reader.resolve(DONE);
    }
  }

  #read(): Promise<Read<T>> {
    if (this.#next < this.#chunks.length) {
      const value = this.#chunks[this.#next++] as T;
      if (this.#next === this.#chunks.length) [this.#chunks, this.#next] = [[], 0];
      return Promise.resolve({ done: false, value });
    }
    if (this.#end?.failed) return Promise.reject(this.#end.reason);
    if (this.#end) return Promise.resolve(DONE);
    const reader = Promise.withResolvers<Read<T>>();
    this.#readers.push(reader);
    this.#pull();
    return reader.promise;
  }

  async cancel(reason?: unknown): Promise<void> {
    this.#chunks = [];
    if (this.#end) return;
    this.#finish(false);
    await this.#source.cancel?.(reason);
  }

  getReader(): Reader<T> {
    if (this.locked) throw new TypeError("the stream already has a reader");
    this.locked = true;
    return {
      read: () => this.#read(),
      cancel: (reason) => this.cancel(reason),
      releaseLock: () => {
        this.locked = false;
      },
    };
  }

  [Symbol.asyncIterator](): AsyncIterator<T, undefined> {
    const reader = this.getReader();
    return { next: reader.read, return: () => reader.cancel().then(() => DONE) };
  }

  async pipeTo(destination: WritableStream<T>): Promise<void> {
    const writer = destination.getWriter();
    try {
      for await (const chunk of this) await writer.write(chunk);
    } catch (error) {
      await writer.abort(error);
      throw error;
    }
    await writer.close();
  }

  pipeThrough<U>(through: TransformStream<T, U>): ReadableStream<U> {
    this.pipeTo(through.writable).catch(() => {}); // the failure comes out of the readable side
    return through.readable;
  }

  tee(): ReadableStream<T>[] {
    const reader = this.getReader();
    const open = new Set<Controller<T>>();
    const branch = (): ReadableStream<T> => {
      let own: Controller<T>;
      return new ReadableStream<T>({
        start(controller) {
          own = controller;
          open.add(own);
        },
        async pull() {
          const read = await reader.read();
          for (const controller of open) {
            if (read.done) controller.close();
            else controller.enqueue(read.value);
          }
        },
        cancel: (reason) => open.delete(own) && open.size === 0 && reader.cancel(reason),
      });
    };
    return [branch(), branch()];
  }
}

type Sink<T> = {
  start?(): unknown;
  write?(chunk: T): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
};
type Writer<T> = {
  readonly ready: Promise<unknown>;
  write(chunk: T): Promise<unknown>;
  close(): Promise<unknown>;
  abort(reason?: unknown): Promise<unknown>;
  releaseLock(): void;
};

export class WritableStream<T = unknown> {
  locked = false;
  readonly #sink: Sink<T>;
  #last: Promise<unknown>;

  constructor(sink: Sink<T> = {}) {
    this.#sink = sink;
    this.#last = Promise.resolve(sink.start?.());
  }

  getWriter(): Writer<T> {
    if (this.locked) throw new TypeError("the stream already has a writer");
    this.locked = true;
    const inTurn = (work: () => unknown): Promise<unknown> => {
      this.#last = this.#last.then(work);
      return this.#last;
    };
    const last = (): Promise<unknown> => this.#last;
    return {
      get ready() {
        return last();
      },
      write: (chunk) => inTurn(() => this.#sink.write?.(chunk)),
      close: () => inTurn(() => this.#sink.close?.()),
      abort: async (reason) => this.#sink.abort?.(reason),
      releaseLock: () => {
        this.locked = false;
      },
    };
  }
}

type Output<T> = Controller<T> & { terminate(): void };
type Transformer<In, Out> = {
  start?(output: Output<Out>): unknown;
  transform?(chunk: In, output: Output<Out>): unknown;
  flush?(output: Output<Out>): unknown;
};

export class TransformStream<In = unknown, Out = In> {
  readonly readable: ReadableStream<Out>;
  readonly writable: WritableStream<In>;

  constructor(transformer: Transformer<In, Out> = {}) {
    let output: Output<Out>;
    let wanted = Promise.withResolvers<void>();
    let cancelled: Error | undefined;
    const failing = async (work: () => unknown): Promise<void> => {
      try {
        await work();
      } catch (error) {
        output.error(error);
        throw error;
      }
    };
    this.readable = new ReadableStream<Out>({
      start(controller) {
        output = Object.assign(controller, { terminate: controller.close });
      },
      pull: () => wanted.resolve(),
      cancel() {
        cancelled = new TypeError("the stream was cancelled");
        wanted.resolve();
      },
    });
    this.writable = new WritableStream<In>({
      start: () => transformer.start?.(output),
      write: (chunk) =>
        failing(async () => {
          if (output.desiredSize <= 0 && !cancelled) {
            wanted = Promise.withResolvers();
            await wanted.promise;
          }
          if (cancelled) throw cancelled;
          if (transformer.transform) await transformer.transform(chunk, output);
          else output.enqueue(chunk as unknown as Out);
        }),
      close: () => failing(() => transformer.flush?.(output)).then(output.close),
      abort: (reason) => output.error(reason),
    });
  }
}

export class TextDecoderStream extends TransformStream<Data, string> {
  constructor(label?: string) {
    const decoder = new TextDecoder(label);
    const pass = (text: string, output: Output<string>): unknown => text && output.enqueue(text);
    super({
      transform: (chunk, output) => pass(decoder.decode(chunk, { stream: true }), output),
      flush: (output) => pass(decoder.decode(), output),
    });
  }
}

/** Reads a process's output or a response's body. `explain` may replace a failure. */
export const readPipe = (
  pipe: Pipe,
  explain = (error: unknown): unknown => error,
): ReadableStream<Data> =>
  new ReadableStream<Data>({
    pull: (controller) =>
      children.read.async(pipe).then(
        (bytes) => (bytes.length > 0 ? controller.enqueue(bytes) : controller.close()),
        (error) => controller.error(explain(error)),
      ),
    cancel: () => children.close(pipe),
  });
