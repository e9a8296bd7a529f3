import { constants, operations, runAsync, runSync } from "./fs-operations";
import promises from "./fs-promises";

type Callback = (error: unknown, result?: unknown) => void;

const fs: Record<string, unknown> = { constants, promises };
for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = (...args: never[]) => runSync(operation(...args));
  fs[name] = (...args: never[]) => {
    const callback = args.pop() as Callback | undefined;
    if (typeof callback !== "function") {
      throw new TypeError(`fs.${name} needs a callback; for a promise, import node:fs/promises`);
    }
    runAsync(operation, args).then((result) => callback(null, result), callback);
  };
}

export function existsSync(path: unknown): boolean {
  try {
    (fs.accessSync as (path: unknown) => void)(path);
    return true;
  } catch {
    return false;
  }
}

export default fs;
