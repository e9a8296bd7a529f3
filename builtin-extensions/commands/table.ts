import type { Line, Tone } from "glrs";

export type Row = { label: string; value: string };

/** A longer label pushes only its own value to the right. */
const MAX_LABEL = 28;

/** Lays rows out in two columns. */
export const table = (rows: readonly Row[], label: Tone, value: Tone): Line[] => {
  const width = Math.max(0, ...rows.map((row) => row.label.length).filter((n) => n <= MAX_LABEL));
  return rows.map((row) => [
    { text: `${row.label.padEnd(width)}  `, tone: label },
    { text: row.value, tone: value },
  ]);
};
