type Name = string | symbol;
type Listener = ((...args: never[]) => void) & { listener?: Listener };

// Kept outside the instances, since packages also inherit without calling the constructor.
const tables = new WeakMap<object, Map<Name, Listener[]>>();

function table(emitter: object): Map<Name, Listener[]> {
  const found = tables.get(emitter) ?? new Map();
  tables.set(emitter, found);
  return found;
}

const listenersOf = (emitter: object, name: Name): Listener[] => table(emitter).get(name) ?? [];

function store<T extends object>(emitter: T, name: Name, listeners: Listener[]): T {
  if (listeners.some((listener) => typeof listener !== "function")) {
    throw new TypeError("a listener must be a function");
  }
  if (listeners.length > 0) table(emitter).set(name, listeners);
  else table(emitter).delete(name);
  return emitter;
}

class Emitter {
  on(name: Name, listener: Listener): this {
    return store(this, name, [...listenersOf(this, name), listener]);
  }
  addListener(name: Name, listener: Listener): this {
    return this.on(name, listener);
  }
  prependListener(name: Name, listener: Listener): this {
    return store(this, name, [listener, ...listenersOf(this, name)]);
  }
  once(name: Name, listener: Listener): this {
    const first: Listener = (...args) => {
      this.off(name, first);
      listener.apply(this, args);
    };
    first.listener = listener;
    return this.on(name, first);
  }
  off(name: Name, listener: Listener): this {
    const all = listenersOf(this, name);
    const last = all.findLastIndex((found) => found === listener || found.listener === listener);
    return last < 0 ? this : store(this, name, all.toSpliced(last, 1));
  }
  removeListener(name: Name, listener: Listener): this {
    return this.off(name, listener);
  }
  removeAllListeners(name?: Name): this {
    if (name !== undefined) return store(this, name, []);
    table(this).clear();
    return this;
  }
  emit(name: Name, ...args: unknown[]): boolean {
    const listeners = listenersOf(this, name);
    if (name === "error" && listeners.length === 0) throw args[0];
    for (const listener of listeners) listener.apply(this, args as never[]);
    return listeners.length > 0;
  }
  listeners(name: Name): Listener[] {
    return listenersOf(this, name).map((found) => found.listener ?? found);
  }
  listenerCount(name: Name): number {
    return listenersOf(this, name).length;
  }
  eventNames(): Name[] {
    return [...table(this).keys()];
  }
  /** There is no limit to raise. */
  setMaxListeners(): this {
    return this;
  }
}

// A plain function, which `EventEmitter.call(this)` needs.
export const EventEmitter = function EventEmitter() {} as unknown as typeof Emitter;
Object.assign(EventEmitter, { prototype: Emitter.prototype });
Emitter.prototype.constructor = EventEmitter;

export const once = (emitter: Emitter, name: Name): Promise<unknown[]> =>
  new Promise((resolve, reject) => {
    if (name !== "error") emitter.once("error", reject);
    emitter.once(name, (...args) => {
      emitter.off("error", reject);
      resolve(args);
    });
  });

export default EventEmitter;
