// What a dump and a crash report have in common.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Glrs } from "glrs";

/** Makes a folder named after the time, which no other dump has. */
export function newFolder(g: Glrs, prefix = ""): string {
  const dumps = join(g.places.data, "debug-dumps");
  mkdirSync(dumps, { recursive: true, mode: 0o700 });
  for (let time = Date.now(); ; time++) {
    const folder = join(dumps, prefix + new Date(time).toISOString().replace(/[:.]/g, "-"));
    try {
      mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      if ((error as { code?: string }).code !== "EEXIST") throw error;
    }
  }
}

export const environment = (g: Glrs, model: unknown): object => ({
  glrsVersion: g.version.glrs,
  goVersion: g.version.go,
  platform: `${process.platform} ${process.arch}`,
  model: model ?? "none",
});

/** The value of a text that may be JSON, or else undefined. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
