// What a command may reach when no person has looked at it.
import type { Site } from "./paths";

/** All paths are absolute. */
export interface Confine {
  /** The folders that it may write. */
  write: string[];
  /** What stays read-only inside those. */
  protect: string[];
  /** What it may not read. */
  hide: string[];
  /** The globs that deny and escalate entries keep from being read. */
  denied: string[];
}

export function confinement(site: Site, denied: string[]): Confine {
  const git = `${site.root}/.git`;
  return {
    write: [...(site.broad ? [] : [site.root]), ...site.temp],
    protect: [...site.guarded.filter((path) => path !== git), `${git}/hooks`, `${git}/config`],
    hide: site.secret,
    denied,
  };
}
