// AbortController and what it stands on. Every tool call loads this file, so it stays small.

type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };
type ListenerOptions = { once?: boolean; signal?: AbortSignal };

export class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    this.name = name;
  }
}

export class Event {
  target: EventTarget | null = null;
  defaultPrevented = false;

  constructor(readonly type: string) {}

  preventDefault(): void {
    this.defaultPrevented = true;
  }
}

export class EventTarget {
  readonly #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(type: string, listener: Listener, options?: ListenerOptions): void {
    const listeners = this.#listeners.get(type) ?? new Map();
    this.#listeners.set(type, listeners.set(listener, options?.once === true));
    if (options?.signal) watch(options.signal, () => listeners.delete(listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = this;
    const listeners = this.#listeners.get(event.type);
    for (const [listener, once] of [...(listeners ?? [])]) {
      if (!listeners?.has(listener)) continue;
      if (once) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        // Reported as uncaught, while the other listeners still run.
        Promise.reject(error);
      }
    }
    return !event.defaultPrevented;
  }
}

export class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;
  onabort: ((event: Event) => void) | null = null;

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(), reason);
  }

  static timeout(milliseconds: number): AbortSignal {
    const signal = new AbortSignal();
    const reason = new DOMException("The operation timed out", "TimeoutError");
    setTimeout(() => abort(signal, reason), milliseconds);
    return signal;
  }

  static any(sources: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      const unwatch = watch(source, () => abort(signal, source.reason));
      watch(signal, unwatch);
    }
    return signal;
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

function abort(
  signal: AbortSignal,
  reason: unknown = new DOMException("This operation was aborted", "AbortError"),
): AbortSignal {
  if (signal.aborted) return signal;
  signal.aborted = true;
  signal.reason = reason;
  if (signal.onabort) signal.addEventListener("abort", signal.onabort);
  signal.dispatchEvent(new Event("abort"));
  return signal;
}

/** Calls back when the signal aborts, at once if it has. The result stops watching. */
export function watch(signal: AbortSignal, onAbort: () => void): () => void {
  if (typeof signal.addEventListener !== "function") {
    throw new TypeError("signal must be an AbortSignal");
  }
  if (signal.aborted) onAbort();
  else signal.addEventListener("abort", onAbort, { once: true });
  return () => signal.removeEventListener("abort", onAbort);
}
