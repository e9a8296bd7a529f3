import { timers } from "./native";

type Callback = (...args: unknown[]) => void;

const LONGEST_DELAY = 2 ** 31 - 1;

/** Timers that were turned into numbers, so that the number can clear them. */
const byNumber = new Map<number, Timeout>();

class Timeout {
  #id = 0;
  #number = 0;
  #cleared = false;
  readonly #delay: number;
  readonly #fire: () => void;

  constructor(callback: Callback, delay: number, args: unknown[], repeat: boolean) {
    if (typeof callback !== "function") throw new TypeError("a timer needs a function to call");
    this.#delay = delay;
    this.#fire = () => {
      if (repeat) this.refresh();
      else byNumber.delete(this.#number);
      callback.apply(this, args);
    };
    this.refresh();
  }

  refresh(): this {
    timers.stop(this.#id);
    if (!this.#cleared) this.#id = timers.start(this.#fire, this.#delay);
    return this;
  }

  close(): this {
    this.#cleared = true;
    byNumber.delete(this.#number);
    return this.refresh();
  }

  // No timer keeps glrs running, so these have nothing to change.
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
  hasRef(): boolean {
    return false;
  }

  [Symbol.toPrimitive](): number {
    this.#number ||= this.#id;
    byNumber.set(this.#number, this);
    return this.#number;
  }
}

const clamp = (delay = 0): number => (delay >= 1 ? Math.min(delay, LONGEST_DELAY) : 1);

export const setTimeout = (callback: Callback, delay?: number, ...args: unknown[]): Timeout =>
  new Timeout(callback, clamp(delay), args, false);

export const setInterval = (callback: Callback, delay?: number, ...args: unknown[]): Timeout =>
  new Timeout(callback, clamp(delay), args, true);

export const setImmediate = (callback: Callback, ...args: unknown[]): Timeout =>
  new Timeout(callback, 0, args, false);

export function clearTimeout(timer?: Timeout | number | null): void {
  (timer instanceof Timeout ? timer : byNumber.get(Number(timer)))?.close();
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval };

export function queueMicrotask(callback: () => void): void {
  Promise.resolve().then(() => callback());
}
