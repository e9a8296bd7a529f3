import { constants, operations, runAsync } from "./fs-operations";

const promises: Record<string, unknown> = { constants };
for (const [name, operation] of Object.entries(operations)) {
  promises[name] = (...args: never[]) => runAsync(operation, args);
}

export default promises;
