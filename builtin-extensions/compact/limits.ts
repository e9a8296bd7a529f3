// The window, the threshold, and where each came from.
import type { Glrs } from "glrs";

/** A count of tokens, or one written as "300K", "0.9M" or "80%". */
type Size = number | string;
type Rule = { enabled?: boolean; threshold?: Size };
type Sourced<T> = { value: T; source: string };

const COUNT = String.raw`0*[1-9]\d*`;
const SCALED = String.raw`(${COUNT}(\.\d+)?|0*\.\d{0,2}[1-9]\d*) *[kKmM]`;
const SHARE = String.raw`(100(\.0+)?|[1-9]\d?(\.\d+)?|0?\.\d*[1-9]\d*) *%`;
const SIZE = `^ *(${COUNT}|${SCALED}|${SHARE}) *$`;
const FORMS = 'a count of tokens such as 300000, "300K" or "0.9M", or a share such as "80%"';

const size = { type: ["integer", "string"], minimum: 1, pattern: SIZE };
const AUTOCOMPACT = {
  ...size,
  description: `When to fold older messages into a summary: true, false, ${FORMS}.`,
  type: [...size.type, "boolean", "object", "null"],
  properties: {
    enabled: { description: "False folds only after an overflow.", type: "boolean" },
    threshold: { ...size, description: `The size that sets it off: ${FORMS}.` },
  },
  additionalProperties: false,
  errorMessage: `must be true, false, ${FORMS}; or {"enabled": true, "threshold": ...}`,
};
const COMPACT_AT = {
  description: "The share of the window at which to fold; 0 is off. autocompact wins over it.",
  type: "number",
  minimum: 0,
  maximum: 1,
};
const COMPACT_WINDOW = {
  description: "Caps the model's window, in tokens, or stands in for an unknown one.",
  type: "integer",
  minimum: 1,
};

/** The room left for a reply that has no cap: this many tokens, or a quarter of a smaller window. */
const RESERVE = 2048;

const WINDOW_SOURCES = {
  config: "the config",
  extension: "the provider's extension",
  numCtx: "Ollama's numCtx",
  server: "the server",
  "models.dev": "models.dev",
  "built-in": "the built-in list",
};

const isShare = (size: Size): boolean => String(size).includes("%");

const tokensOf = (size: Size, window = 0): number => {
  const unit = String(size).trim().slice(-1).toLowerCase();
  const scale = unit === "%" ? window / 100 : unit === "k" ? 1e3 : unit === "m" ? 1e6 : 1;
  return Math.round(Number.parseFloat(String(size)) * scale);
};

export class Limits {
  /** The file that has compaction off, if one has. */
  private disabledIn?: string;
  /** Whether the user has turned it off for this session. */
  private paused = false;
  private chosen?: Sourced<Size>;
  private readonly ceiling?: Sourced<number>;
  /** The windows that providers have named in refusals, by model. */
  private readonly told = new Map<string, number>();

  constructor(private readonly g: Glrs) {
    const setting = <T>(key: string, schema: Record<string, unknown>) =>
      g
        .setting<T>(key, schema, { untrusted: [key] })
        .map(({ file, value }) => ({ value, source: `${key} in ${file}` }));

    this.ceiling = setting<number>("compactWindow", COMPACT_WINDOW).pop();
    const at = setting<number>("compactAt", COMPACT_AT).pop();
    if (at) this.follow(at.value > 0 && `${Number((at.value * 100).toFixed(4))}%`, at.source);
    for (const { value, source } of setting<boolean | Size | Rule>("autocompact", AUTOCOMPACT)) {
      this.follow(value, source);
    }
  }

  /** Lays a file's value over those before it. Objects merge, as everywhere in the config. */
  private follow(value: boolean | Size | Rule, source: string): void {
    if (value === true) this.chosen = undefined;
    const { enabled, threshold }: Rule =
      typeof value === "object"
        ? value
        : typeof value === "boolean"
          ? { enabled: value }
          : { enabled: true, threshold: value };
    if (enabled !== undefined) this.disabledIn = enabled ? undefined : source;
    if (threshold !== undefined) this.chosen = { value: threshold, source };
  }

  /** Takes what the user typed after /autocompact. */
  choose(typed: string): void {
    if (this.disabledIn) {
      throw new Error(`it is turned off by ${this.disabledIn}; remove that, or give it a size`);
    }
    const word = typed.toLowerCase();
    if (word !== "on" && word !== "off") {
      if (!new RegExp(SIZE).test(typed)) throw new Error(`"${typed}" is not on, off, ${FORMS}`);
      if (isShare(typed) && !this.window()) {
        throw new Error("the model's window is unknown, so give a count of tokens such as 100K");
      }
      this.chosen = { value: typed, source: "/autocompact, for this session" };
    }
    this.paused = word === "off";
  }

  /** Remembers the window that the provider of the active model has named. */
  learn(window: number): void {
    this.told.set(this.g.model()?.label ?? "", window);
  }

  /** The smallest of the windows that are known. */
  window(): Sourced<number> | undefined {
    const model = this.g.model();
    return [
      { value: model?.context ?? 0, source: WINDOW_SOURCES[model?.contextSource ?? "config"] },
      { value: this.told.get(model?.label ?? "") ?? 0, source: "the provider's refusal" },
      ...(this.ceiling ? [this.ceiling] : []),
    ]
      .filter(({ value }) => value > 0)
      .sort((a, b) => a.value - b.value)[0];
  }

  /** The size past which a request is not sent before a fold. 0 if there is none. */
  threshold(): number {
    if (this.disabledIn || this.paused) return 0;
    const window = this.window()?.value ?? 0;
    if (this.chosen) return tokensOf(this.chosen.value, window);
    const cap = this.g.model()?.outputCap;
    return window - Math.floor(cap ? Math.min(cap, window / 2) : Math.min(RESERVE, window / 4));
  }

  explain(): string {
    if (this.disabledIn) return `off, by ${this.disabledIn}`;
    if (this.paused) return "off, for this session";
    const [threshold, window] = [this.threshold(), this.window()];
    if (!threshold) {
      return "none before an overflow, as the model's window is unknown; set a size with /autocompact";
    }
    const whole = `the ${window?.value}-token window (from ${window?.source})`;
    if (!this.chosen) return `at ${threshold} tokens: ${whole}, less room for the reply`;
    const { value, source } = this.chosen;
    if (isShare(value)) return `at ${threshold} tokens: ${value} of ${whole}, set by ${source}`;
    const moot = window && threshold >= window.value ? `, which is beyond ${whole}` : "";
    return `at ${threshold} tokens, set by ${source}${moot}`;
  }
}
