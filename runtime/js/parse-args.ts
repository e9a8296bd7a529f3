type Value = string | boolean;
type Option = { type: string; short?: string; multiple?: boolean; default?: Value | Value[] };

type Config = {
  args?: readonly string[];
  options?: Record<string, Option>;
  strict?: boolean;
  allowPositionals?: boolean;
};

type Parsed = { values: Record<string, Value | Value[]>; positionals: string[] };

const refuse = (code: string, message: string): never => {
  throw Object.assign(new TypeError(message), { code: `ERR_PARSE_ARGS_${code}` });
};

/** Node's `util.parseArgs`, without `tokens` and `allowNegative`. */
export function parseArgs(config: Config = {}): Parsed {
  const { args = process.argv.slice(2), strict = true, allowPositionals = !strict } = config;
  const options = new Map(Object.entries(config.options ?? {}));
  const { values, positionals }: Parsed = { values: Object.create(null), positionals: [] };
  const rest = [...args];

  const take = (name: string, spelt: string, attached: string | undefined): void => {
    const option = options.get(name);
    const wantsText = option?.type === "string";
    if (strict && !option) refuse("UNKNOWN_OPTION", `unknown flag ${spelt}`);
    if (strict && !wantsText && attached !== undefined) {
      refuse("INVALID_OPTION_VALUE", `${spelt} takes no value`);
    }
    if (strict && wantsText && attached === undefined && /^-./.test(rest[0] ?? "--")) {
      refuse("INVALID_OPTION_VALUE", `${spelt} needs a value`);
    }
    const value = attached ?? (wantsText ? rest.shift() : undefined) ?? true;
    values[name] = option?.multiple ? [values[name] ?? [], value].flat() : value;
  };

  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const long = /^--([^=]+)(?:=(.*))?$/s.exec(arg);
    if (arg === "--") {
      positionals.push(...rest.splice(0));
    } else if (long?.[1]) {
      take(long[1], `--${long[1]}`, long[2]);
    } else if (/^-./.test(arg)) {
      for (let at = 1; at < arg.length; at++) {
        const letter = arg.charAt(at);
        const [name, option] = [...options].find(([, o]) => o.short === letter) ?? [letter];
        const wantsText = option?.type === "string";
        take(name, `-${letter}`, (wantsText && arg.slice(at + 1)) || undefined);
        if (wantsText) break;
      }
    } else {
      positionals.push(arg);
    }
  }
  if (!allowPositionals && positionals.length > 0) {
    refuse("UNEXPECTED_POSITIONAL", `unexpected argument ${positionals[0]}`);
  }
  for (const [name, option] of options) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return { values, positionals };
}
