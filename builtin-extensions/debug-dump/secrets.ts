// What counts as a secret.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Glrs, Redaction } from "glrs";
import { parsed } from "./archive";

const MARKER = "<redacted>";

/** Matches a name in snake case. */
const SECRET_NAME =
  /passw|passphrase|secret|credential|authorization|cookie|bearer|(api|access)_?key|(^|_)(keys?|token|auth|pass|pat|dsn|jwt)(_?\d+)?$/;
/** Whatever these hold may be a secret, under any name. */
const SECRET_GROUP = /^(headers|env)$/i;
/** Masking these everywhere would gut a dump, and hide nothing. */
const COMMONPLACE = /^(.{0,3}|true|false|null|none|(application|text)\/.*)$/i;
/** The least length of a value that is only suspected. */
const SUSPECT_LENGTH = 8;

const key = (start: string, rest: string) => ({ start, word: true, pattern: start + rest });
/** Between a name and its value, in a header, in code or in escaped JSON. */
const IS = String.raw`[\\"']*[ \t]*[:=][ \t]*\[?[\\"']*`;
const QUOTED = String.raw`=\\*"[\w/+][^"\r\n]*"`;
const TOKEN = String.raw`[^\s\\"'&,;]`;

const SHAPES: Redaction["shapes"] = [
  ...["sk-", "xai-", "gsk_", "github_pat_", "glpat-", "AIza"].map((start) =>
    key(start, String.raw`[\w-]{16,}`),
  ),
  { start: "gh", word: true, pattern: String.raw`gh[pousr]_\w{16,}` },
  { start: "xox", word: true, pattern: String.raw`xox[a-z]-[\w-]{16,}` },
  key("AKIA", "[A-Z0-9]{16}"),
  // All the rest of the line, since a scheme can have any name and any number of parts.
  {
    start: "authorization",
    pattern: String.raw`(?i)authorization${IS}([^\s\\"'](?:${QUOTED}|[^\r\n\\"'])*)`,
  },
  {
    start: "bearer",
    word: true,
    pattern: String.raw`(?i)bearer[ \t]+(${TOKEN}{8,}|${TOKEN}*\d${TOKEN}*)`,
  },
  { start: "api-key", pattern: `(?i)api-key${IS}(${TOKEN}{8,})` },
  { start: "credential=", pattern: `(?i)credential=(${TOKEN}+)` },
  { start: "signature=", pattern: `(?i)signature=(${TOKEN}+)` },
  { start: "://", pattern: String.raw`://([^\s/"?#]+)@` },
  { start: ":\\/\\/", pattern: String.raw`:\\/\\/([^\s/"?#]+)@` },
  { start: "-----BEGIN", pattern: String.raw`-----BEGIN[A-Z ]* PRIVATE KEY-----([\w\s+/=\\]+)` },
];

export function redaction(g: Glrs): Redaction {
  const found = new Set<string>();
  const note = (value: string) => {
    // As in "Bearer ${NAME}", whatever the variable is called.
    for (const [, name] of value.matchAll(/(?:\$\{?(?:env:)?|\{env:)(\w+)/g)) {
      const named = process.env[name] ?? "";
      if (named.length >= SUSPECT_LENGTH && !named.startsWith("/")) found.add(named);
    }
    // A header's value is also used without its scheme.
    for (const one of [value.trim(), value.trim().replace(/^(bearer|basic|token) +/i, "")])
      found.add(one);
  };
  for (const [name, value] of Object.entries(process.env)) {
    if (value && isSecret(name)) note(value);
  }
  // Files that are overridden or not trusted hold secrets too.
  for (const { values } of g.configFiles().files) maskedConfig(values, note);
  for (const secret of stored(join(g.places.data, "secrets"))) {
    note(secret);
    maskedConfig({ env: parsed(secret) }, note);
  }
  const values = [...found].filter((value) => !COMMONPLACE.test(value)).flatMap(spellings);
  return {
    values: [...new Set(values)],
    shapes: SHAPES,
    fields: "(?i)^(proxy-)?authorization$|^(x-(goog-)?)?api[-_]?key$",
  };
}

const isSecret = (name: string): boolean =>
  SECRET_NAME.test(
    name
      .replace(/([a-z])([A-Z])/g, "$1_$2")
      .replace(/\W/g, "_")
      .toLowerCase(),
  );

/** A copy of some config without its secrets, each of which goes to `note`. */
export function maskedConfig(config: unknown, note: (secret: string) => void = () => {}): unknown {
  const hide = (secret: string) => {
    note(secret);
    return MARKER;
  };
  const mask = (value: unknown, kind?: "secret" | "suspect"): unknown => {
    if (Array.isArray(value)) {
      // An argument after one such as --token is a secret.
      const follows = (i: number) => /^--[\w-]+$/.test(`${value[i - 1]}`) && isSecret(value[i - 1]);
      return value.map((item, i) => mask(item, follows(i) ? "secret" : kind));
    }
    if (value && typeof value === "object") {
      const kindOf = (name: string, inner: unknown) => {
        // An object under a secret's name is more likely a server or a provider that is so called.
        if (isSecret(name)) return typeof inner === "object" ? "suspect" : "secret";
        return SECRET_GROUP.test(name) ? "suspect" : kind;
      };
      const entries = Object.entries(value);
      return Object.fromEntries(entries.map(([name, v]) => [name, mask(v, kindOf(name, v))]));
    }
    if (typeof value !== "string" && typeof value !== "number") return value;
    const text = String(value);
    const telling = kind === "secret" || text.length >= SUSPECT_LENGTH || text.includes("$");
    if (kind) return telling ? hide(text) : MARKER;
    // As in --api-key=x, or in the query of a URL.
    const assigned = (all: string, name: string, secret: string) =>
      isSecret(name) ? `${name}=${hide(secret)}` : all;
    return text.includes("=") ? text.replace(/([\w-]+)=([^\s&#]+)/g, assigned) : value;
  };
  return mask(config);
}

/** The contents of the secret store. */
function stored(path: string): string[] {
  const about = statSync(path, { throwIfNoEntry: false });
  if (!about?.isDirectory()) return about?.isFile() ? [readFileSync(path, "utf8")] : [];
  return readdirSync(path).flatMap((name) => stored(join(path, name)));
}

/** A value as it is, and as programs write it into JSON, into JSON inside JSON and into a URL. */
function spellings(value: string): string[] {
  const json = (text: string) => JSON.stringify(text).slice(1, -1);
  const coded = (c: string) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const plain = json(value);
  const ascii = plain.replace(/[^ -~]/g, coded);
  const once = [plain, ascii, ascii.replaceAll("/", "\\/"), plain.replace(/[<>&]/g, coded)];
  // A reader that numbers lines breaks up a secret that has several.
  const lines = value.split(/\r?\n/).filter((line) => line.trim().length >= 2 * SUSPECT_LENGTH);
  return [value, ...once, ...once.map(json), encodeURIComponent(value), ...lines];
}
