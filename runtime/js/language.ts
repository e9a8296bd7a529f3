// Parts of the language that goja lacks, or that are not safe as it has them.

/** Holds its target for good, which the standard allows. */
class StrongRef<Target> {
  readonly #target: Target;

  constructor(target: Target) {
    this.#target = target;
  }

  deref(): Target {
    return this.#target;
  }
}

export { StrongRef as WeakRef };

export async function fromAsync(
  items: AsyncIterable<unknown> | Iterable<unknown>,
  map = (item: unknown, _index: number): unknown => item,
): Promise<unknown[]> {
  const all: unknown[] = [];
  for await (const item of items) all.push(await map(item, all.length));
  return all;
}

/** goja's own recurses in Go, where an array that holds itself would end the process. */
export function flat(this: unknown[], depth = 1): unknown[] {
  const all: unknown[] = [];
  const add = (items: unknown[], left: number): void => {
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (left >= 1 && Array.isArray(item)) add(item, left - 1);
      else if (i in items) all.push(item);
    }
  };
  add(this, depth);
  return all;
}

const beingWorded = new Set<unknown>();

/** So would an Error that is its own name or message. */
function errorText(this: Partial<Error>): string {
  if (beingWorded.has(this)) return "[Circular]";
  beingWorded.add(this);
  try {
    const { name = "Error", message = "" } = this;
    return [`${name}`, `${message}`].filter(Boolean).join(": ");
  } finally {
    beingWorded.delete(this);
  }
}

export { errorText as toString };

type Digits = { minimumFractionDigits?: number; maximumFractionDigits?: number };

/** Number's method, which writes as en-US does whatever the locale. */
function formatNumber(this: number, _locale?: unknown, digits: Digits = {}): string {
  const { minimumFractionDigits: least = 0, maximumFractionDigits: most = Math.max(least, 3) } =
    digits;
  const [whole, fraction = ""] = this.toFixed(most).split(".");
  const kept = fraction.replace(/0+$/, "").padEnd(least, "0");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (kept && `.${kept}`);
}

export { formatNumber as toLocaleString };
