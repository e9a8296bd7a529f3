// util.inspect and util.format, which console stands on.

import { host } from "./native";

const CUSTOM = Symbol.for("nodejs.util.inspect.custom");
const MOST_ITEMS = 100;
const LINE_WIDTH = 72;

const quote = (text: string): string =>
  text.includes("'")
    ? JSON.stringify(text)
    : `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"')}'`;

export function inspect(value: unknown, options?: { depth?: number | null }): string {
  return show(value, options?.depth === null ? Infinity : (options?.depth ?? 2), []);
}
inspect.custom = CUSTOM;

function show(value: unknown, depth: number, parents: unknown[]): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function")
    return `[Function${value.name ? `: ${value.name}` : " (anonymous)"}]`;
  if (typeof value !== "object" || value === null)
    return Object.is(value, -0) ? "-0" : String(value);
  if (parents.includes(value)) return "[Circular]";
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof RegExp) return String(value);
  if (CUSTOM in value && typeof value[CUSTOM] === "function") {
    const custom = value[CUSTOM](depth, {}, inspect);
    return typeof custom === "string" ? custom : show(custom, depth, [...parents, value]);
  }

  const kind = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  const inner = (item: unknown): string => show(item, depth - 1, [...parents, value]);
  const field = (key: string): string => {
    const { get, value: item } = Object.getOwnPropertyDescriptor(value, key) ?? {};
    return `${/^[A-Za-z_]\w*$/.test(key) ? key : quote(key)}: ${get ? "[Getter]" : inner(item)}`;
  };
  if (value instanceof Error) {
    const text = [String(value), ...host.frames(value).slice(0, 10)].join("\n    at ");
    const keys = Object.getOwnPropertyNames(value).filter(
      (key) => !/^(name|message|stack)$/.test(key),
    );
    return keys.length > 0 && depth >= 0 ? `${text} ${list("{", keys, field, "}")}` : text;
  }
  if (depth < 0) return `[${kind}]`;
  if (Array.isArray(value)) return list("[", value, inner, "]");
  if (value instanceof Set) return list(`Set(${value.size}) {`, [...value], inner, "}");
  if (value instanceof Map) {
    return list(`Map(${value.size}) {`, [...value], (pair) => pair.map(inner).join(" => "), "}");
  }
  if (ArrayBuffer.isView(value) && "length" in value) {
    return list(`${kind}(${value.length}) [`, value as Uint8Array, inner, "]");
  }
  if (value instanceof URL) return `URL ${quote(value.href)}`;
  return list(kind === "Object" ? "{" : `${kind} {`, Object.keys(value), field, "}");
}

function list<T>(
  open: string,
  items: ArrayLike<T>,
  each: (item: T) => string,
  close: string,
): string {
  const length = Math.min(items.length, MOST_ITEMS);
  const shown = Array.from({ length }, (_, i) => each(items[i] as T));
  if (items.length > length) shown.push(`... ${items.length - length} more items`);
  if (shown.length === 0) return open + close;
  const line = shown.join(", ");
  if (line.length <= LINE_WIDTH && !line.includes("\n")) return `${open} ${line} ${close}`;
  return `${open}\n  ${shown.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}

const plain = (value: unknown): string => (typeof value === "string" ? value : inspect(value));

const CONVERSIONS: Record<string, (value: unknown) => string> = {
  s: plain,
  d: (value) => inspect(typeof value === "bigint" ? value : Number(value)),
  i: (value) => String(Number.parseInt(String(value), 10)),
  f: (value) => String(Number.parseFloat(String(value))),
  j: (value) => JSON.stringify(value),
  o: inspect,
  O: inspect,
  c: () => "",
};

export function format(...values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(plain).join(" ");
  const head = first.replace(/%([sdifjoOc%])/g, (whole, letter: string) => {
    const convert = CONVERSIONS[letter];
    if (!convert) return "%";
    return rest.length > 0 ? convert(rest.shift()) : whole;
  });
  return [head, ...rest.map(plain)].join(" ");
}
