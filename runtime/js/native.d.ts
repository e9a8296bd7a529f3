// The Go half of the built-in modules. native.go binds it.

export const timers: {
  start(callback: () => void, milliseconds: number): number;
  stop(id: number): void;
};

export const host: {
  print(level: string, text: string): void;
};
