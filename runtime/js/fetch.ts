import { AbortController, type AbortSignal } from "./abort";
import { Content, concat, type Data, toBytes } from "./encoding";
import { http } from "./native";
import { ReadableStream, readPipe } from "./stream-web";
import { URL, URLSearchParams } from "./url";

type Pair = [name: string, value: string];
type HeadersInit = Iterable<Pair> | Record<string, string>;
type BodyInit = Data | URLSearchParams | ReadableStream<Data> | null;
type ResponseInit = { status?: number; statusText?: string; headers?: HeadersInit };
type RequestInit = {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit;
  signal?: AbortSignal | null;
  redirect?: string;
};

const MOST_MIB = 512;

export class Headers {
  readonly #values = new Map<string, string[]>();

  constructor(init: HeadersInit = []) {
    const pairs = Symbol.iterator in init ? (init as Iterable<Pair>) : Object.entries(init);
    for (const [name, value] of pairs) this.append(name, value);
  }

  append(name: string, value: string): void {
    const key = name.toLowerCase();
    this.#values.set(key, [...(this.#values.get(key) ?? []), String(value).trim()]);
  }
  set(name: string, value: string): void {
    this.delete(name);
    this.append(name, value);
  }
  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }
  has(name: string): boolean {
    return this.#values.has(name.toLowerCase());
  }
  get(name: string): string | null {
    return this.#values.get(name.toLowerCase())?.join(", ") ?? null;
  }
  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }
  forEach(visit: (value: string, name: string, headers: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }
  keys(): IterableIterator<string> {
    return [...this.#values.keys()].sort().values();
  }
  values(): Iterator<string> {
    return Array.from(this, (pair) => pair[1]).values();
  }
  entries(): Iterator<Pair> {
    return Array.from(this.keys(), (name): Pair => [name, this.get(name) ?? ""]).values();
  }
  [Symbol.iterator](): Iterator<Pair> {
    return this.entries();
  }
}

/** Reads a stream to its end. */
export async function collect(stream: ReadableStream<Data> | null): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    const bytes = toBytes(chunk);
    parts.push(bytes);
    size += bytes.length;
    if (size > MOST_MIB << 20)
      throw new RangeError(`the body is over ${MOST_MIB} MiB: read it as a stream`);
  }
  return concat(parts);
}

class Body extends Content {
  readonly headers: Headers;
  body: ReadableStream<Data> | null = null;

  constructor(body?: BodyInit, headers?: HeadersInit) {
    super();
    this.headers = new Headers(headers);
    if (body === null || body === undefined) return;
    if (body instanceof ReadableStream) {
      this.body = body;
      return;
    }
    const form = body instanceof URLSearchParams;
    if ((form || typeof body === "string") && !this.headers.has("content-type")) {
      const type = form ? "application/x-www-form-urlencoded" : "text/plain";
      this.headers.set("content-type", `${type};charset=UTF-8`);
    }
    this.body = ReadableStream.from<Data>([toBytes(form ? body.toString() : body)]);
  }

  get bodyUsed(): boolean {
    return this.body?.locked ?? false;
  }
  async bytes(): Promise<Uint8Array> {
    if (this.bodyUsed) throw new TypeError("the body has already been read");
    return collect(this.body);
  }
}

export class Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly redirect: string;
  readonly signal: AbortSignal;

  constructor(input: string | URL | Request, init: RequestInit = {}) {
    const base: RequestInit = input instanceof Request ? input : {};
    super(init.body ?? base.body, init.headers ?? base.headers);
    this.url = new URL(input instanceof Request ? input.url : input).href;
    this.method = (init.method ?? base.method ?? "GET").toUpperCase();
    this.redirect = init.redirect ?? base.redirect ?? "follow";
    this.signal = init.signal ?? base.signal ?? new AbortController().signal;
  }
}

export class Response extends Body {
  readonly status: number;
  readonly statusText: string;
  url = "";
  redirected = false;

  constructor(body?: BodyInit, { status = 200, statusText = "", headers }: ResponseInit = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
  }

  static json(value: unknown, init: ResponseInit = {}): Response {
    const headers = new Headers(init.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...init, headers });
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    const [kept = null, given] = this.body?.tee() ?? [];
    this.body = kept;
    return Object.assign(new Response(given, this), { url: this.url, redirected: this.redirected });
  }
}

export async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const { signal } = request;
  // Made now, while the caller's position is on the stack.
  const failure = new TypeError();
  const explain = (cause: unknown): unknown => {
    if (signal.aborted) return signal.reason;
    return Object.assign(failure, { message: `fetch failed: ${(cause as Error).message}`, cause });
  };
  const body = await request.bytes();
  signal.throwIfAborted();
  const { url, method, redirect, headers } = request;
  const [head, pipe] = await http
    .send({ URL: url, Method: method, Redirect: redirect, Headers: [...headers] }, body, signal)
    .catch((error) => Promise.reject(explain(error)));
  const response = new Response(readPipe(pipe, explain), head);
  return Object.assign(response, { url: head.url, redirected: head.redirected });
}
