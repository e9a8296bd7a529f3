import type { ModelInfo } from "glrs";

const rounded = (n: number, places: number): number => Math.round(n * 10 ** places) / 10 ** places;

export const tokens = (n: number | undefined): string => {
  if (!n) return "";
  if (n >= 1e6) return `${rounded(n / 1e6, 2)}M`;
  return n >= 1e4 ? `${Math.round(n / 1e3)}K` : String(n);
};

/** Dollars per million tokens, in and out. */
export const price = ({ inputCost = 0, outputCost = 0 }: ModelInfo): string =>
  inputCost || outputCost ? `$${rounded(inputCost, 3)}/$${rounded(outputCost, 3)}` : "";

export const needs = (m: ModelInfo): string =>
  m.missing.length > 0 ? `needs ${m.missing.join(", ")}` : "";

const hindrance = (m: ModelInfo): number => (m.missing.length > 0 ? 2 : m.tools === false ? 1 : 0);

export const usableFirst = (models: readonly ModelInfo[]): ModelInfo[] => {
  const levels: ModelInfo[][] = [[], [], []];
  for (const m of models) levels[hindrance(m)].push(m);
  return levels.flat();
};

/** The models whose labels hold every word. */
export const matching = (models: readonly ModelInfo[], words: readonly string[]): ModelInfo[] => {
  const sought = words.map((word) => word.toLowerCase());
  return models.filter((m) => sought.every((word) => m.label.toLowerCase().includes(word)));
};
