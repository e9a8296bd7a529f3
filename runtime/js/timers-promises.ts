import { type AbortSignal, watch } from "./abort";
import { setTimeout as after } from "./timers";

export const setTimeout = <T>(
  delay?: number,
  value?: T,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T | undefined> =>
  new Promise((resolve, reject) => {
    const timer = after(() => {
      unwatch?.();
      resolve(value);
    }, delay);
    const unwatch =
      signal &&
      watch(signal, () => {
        timer.close();
        reject(signal.reason);
      });
  });

export const setImmediate = <T>(value?: T): Promise<T | undefined> => setTimeout(0, value);
