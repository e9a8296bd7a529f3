import { toBytes } from "./encoding";
import { codec, urls } from "./native";
import { resolve, sep } from "./path";

type Pair = [name: string, value: string];

const PARTS = "protocol username password host hostname port pathname search hash".split(" ");

/** How a URL hears of changes to its searchParams. */
const listeners = new WeakMap<URLSearchParams, () => void>();

const percent = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase()}`;

const encodeForm = (text: string): string =>
  encodeURIComponent(text)
    .replace(/[!'()~]/g, percent)
    .replaceAll("%20", "+");

const decodeForm = (text: string): string =>
  text
    .replaceAll("+", " ")
    .replace(/(%[\da-f]{2})+/gi, (run) =>
      codec.decode(toBytes(run.replaceAll("%", ""), "hex"), "utf8"),
    );

const parseForm = (query: string): Pair[] =>
  query
    .replace(/^\?/, "")
    .split("&")
    .filter(Boolean)
    .map((pair) => {
      const [name = "", ...value] = pair.split("=");
      return [decodeForm(name), decodeForm(value.join("="))];
    });

let reset: (params: URLSearchParams, query: string) => void;

export class URLSearchParams {
  #pairs: Pair[];

  static {
    reset = (params, query) => {
      params.#pairs = parseForm(query);
    };
  }

  constructor(init: string | Iterable<Pair> | Record<string, unknown> | null = "") {
    if (typeof init !== "object" || init === null) {
      this.#pairs = parseForm(String(init ?? ""));
      return;
    }
    const pairs = Symbol.iterator in init ? [...(init as Iterable<Pair>)] : Object.entries(init);
    this.#pairs = pairs.map(([name, value]) => [String(name), String(value)]);
  }

  #change(pairs: Pair[]): void {
    this.#pairs = pairs;
    listeners.get(this)?.();
  }

  get size(): number {
    return this.#pairs.length;
  }
  getAll(name: string): string[] {
    return this.#pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
  }
  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }
  has(name: string, value?: string): boolean {
    return this.getAll(name).some((found) => found === (value ?? found));
  }
  append(name: string, value: unknown): void {
    this.#pairs.push([String(name), String(value)]);
    this.#change(this.#pairs);
  }
  delete(name: string, value?: string): void {
    this.#change(this.#pairs.filter((pair) => pair[0] !== name || pair[1] !== (value ?? pair[1])));
  }
  set(name: string, value: unknown): void {
    const first = this.#pairs.findIndex((pair) => pair[0] === name);
    const others = this.#pairs.filter((pair) => pair[0] !== name);
    others.splice(first < 0 ? others.length : first, 0, [String(name), String(value)]);
    this.#change(others);
  }
  sort(): void {
    this.#change(this.#pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }
  forEach(visit: (value: string, name: string, params: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }
  keys(): Iterator<string> {
    return this.#pairs.map((pair) => pair[0]).values();
  }
  values(): Iterator<string> {
    return this.#pairs.map((pair) => pair[1]).values();
  }
  entries(): Iterator<Pair> {
    return this.#pairs.map((pair): Pair => [...pair]).values();
  }
  [Symbol.iterator](): Iterator<Pair> {
    return this.entries();
  }
  toString(): string {
    return this.#pairs.map((pair) => pair.map(encodeForm).join("=")).join("&");
  }
}

function parse(address: unknown, base?: unknown): Record<string, string> {
  try {
    return urls.parse(String(address), String(base ?? ""));
  } catch {
    throw Object.assign(new TypeError(`Invalid URL: ${address}`), { code: "ERR_INVALID_URL" });
  }
}

export class URL {
  declare protocol: string;
  declare pathname: string;
  declare search: string;
  declare host: string;
  #parts: Record<string, string>;
  #params?: URLSearchParams;

  static {
    for (const part of [...PARTS, "origin", "href"]) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          if (part === "origin") return;
          this.#parts = part === "href" ? parse(value) : urls.set(this.href, part, String(value));
          if (this.#params) reset(this.#params, this.search);
        },
      });
    }
  }
  declare href: string;

  constructor(address: string | URL, base?: string | URL) {
    this.#parts = parse(address, base);
  }

  static parse(address: string, base?: string): URL | null {
    try {
      return new URL(address, base);
    } catch {
      return null;
    }
  }

  static canParse = (address: string, base?: string): boolean => URL.parse(address, base) !== null;

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      const params = new URLSearchParams(this.search);
      listeners.set(params, () => {
        this.search = params.toString();
      });
      this.#params = params;
    }
    return this.#params;
  }

  toString(): string {
    return this.href;
  }
  toJSON(): string {
    return this.href;
  }
}

export function fileURLToPath(address: string | { href: string }): string {
  const url = new URL(typeof address === "string" ? address : address.href);
  if (url.protocol !== "file:" || url.host) throw new TypeError(`${url} is not a local file`);
  const path = decodeURIComponent(url.pathname);
  return sep === "/" ? path : path.slice(1).replaceAll("/", sep);
}

export function pathToFileURL(path: string): URL {
  const absolute = resolve(path).replaceAll(sep, "/") + (path.endsWith("/") ? "/" : "");
  return new URL(`file://${encodeURI(absolute).replace(/[?#]/g, percent).replace(/^\/*/, "/")}`);
}
