import { parseArgs } from "node:util";
import type { Glrs, ModelInfo } from "glrs";
import { matching, needs, price, tokens, usableFirst } from "./facts";

const USAGE = `Usage: glrs models [WORD...] [--provider ID] [--refresh] [--json]

Lists the models whose names hold every word, those that you can use first.

  --provider ID  list only that provider's
  --refresh      fetch the catalogue now, however fresh it is
  --json         print JSON`;

/** A longer label pushes only its own row to the right. */
const MAX_LABEL = 48;

const abilities = (m: ModelInfo): string =>
  [m.tools && "tools", m.reasons && "reasoning", m.images && "images"].filter(Boolean).join(" ");

const table = (models: readonly ModelInfo[]): string => {
  const width = Math.min(MAX_LABEL, Math.max(5, ...models.map((m) => m.label.length)));
  const widths = [width, 6, 6, 15, 22, 0];
  const row = (...cells: string[]): string =>
    cells
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join("  ")
      .trimEnd();
  const rows = models.map((m) =>
    row(m.label, tokens(m.context), tokens(m.output), price(m), abilities(m), needs(m)),
  );
  return [row("MODEL", "WINDOW", "REPLY", "IN/OUT PER 1M", "CAN USE"), ...rows].join("\n");
};

const parse = (args: readonly string[]) =>
  parseArgs({
    args: [...args],
    allowPositionals: true,
    options: {
      provider: { type: "string" },
      refresh: { type: "boolean" },
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });

export const list = async (g: Glrs, args: readonly string[]): Promise<void> => {
  let said: string | undefined;
  const complain = (error: Error, status: number): never[] => {
    if (error.message !== said) console.error(`glrs models: ${error.message}`);
    said = error.message;
    g.setExitCode(status);
    return [];
  };
  let given: ReturnType<typeof parse>;
  try {
    given = parse(args);
  } catch (error) {
    complain(new Error(`${(error as Error).message}; see glrs models --help`), 2);
    return;
  }
  const { provider, refresh, json, help } = given.values;
  if (help) return g.print(USAGE);

  // Only a refresh that was asked for makes the run fail.
  const known = await g.models({ provider, refresh: refresh || "daily" }).catch((error) => {
    complain(error, refresh ? 1 : 0);
    return g.models({ provider }).catch((again) => complain(again, refresh ? 1 : 0));
  });
  const models = usableFirst(matching(known, given.positionals));
  if (json) g.print(JSON.stringify(models, null, 2));
  else if (models.length > 0) g.print(table(models));
  else if (!said) console.error("glrs models: no known model matches; any provider/id still works");
};
