// What is in a toolchain's cache gets run or linked later, so confined commands never write the
// user's own. Each project has a set for them alone.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Glrs } from "glrs";
import type { Site } from "./paths";

/** The variables that move a cache. */
const CACHES = (
  "GOCACHE GOLANGCI_LINT_CACHE STATICCHECK_CACHE npm_config_cache PIP_CACHE_DIR UV_CACHE_DIR " +
  "CCACHE_DIR ZIG_GLOBAL_CACHE_DIR CLANG_MODULE_CACHE_PATH"
).split(" ");

/** Makes the folder for this project's caches. Without one, a command runs all the same. */
export function cacheFolder(g: Glrs, { root, resolve }: Site): string | undefined {
  const folder = `${resolve(g.places.cache)}/confined${root.replace(/^\w:/, "")}/.caches`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return undefined;
  }
}

export const cacheVariables = (g: Glrs, folder: string): Record<string, string> => ({
  ...Object.fromEntries(CACHES.map((name) => [name, `${folder}/${name}`])),
  ...warmGo(g),
});

/** Has the go command look in the user's cache for what the project's lacks. */
function warmGo({ places: { program, home, cache } }: Glrs): Record<string, string> {
  const { GOCACHE, GOCACHEPROG } = process.env;
  const caches = process.platform === "darwin" ? `${home}/Library/Caches` : dirname(cache);
  const theirs = GOCACHE || `${caches}/go-build`;
  // An upgrade may have removed the program, and go knows no way to quote a quote.
  const usable = [program, theirs].every((path) => existsSync(path) && !path.includes('"'));
  return usable && !GOCACHEPROG ? { GOCACHEPROG: `"${program}" --go-cache "${theirs}"` } : {};
}
