// The facts of a call. Only this step looks at the disk.
import type { GuardedCall } from "glrs";
import { protectDotenv, shownOrChanged } from "./dotenv";
import { touchesOf } from "./operands";
import { type Parse, type Part, split } from "./parts";
import { inside, type Site, type Touch, touchFile } from "./paths";
import { repository } from "./repository";
import type { Hint, Hints } from "./schema";

export type Call = Pick<GuardedCall, "name" | "input" | "access" | "meta"> &
  Partial<Pick<GuardedCall, "context" | "id" | "agent">>;

export interface Subject {
  tool: string;
  /** `host` is a tool's request to contact one. */
  kind: "shell" | "file" | "mcp" | "host" | "other";
  /** As far as they are believed. */
  hints: Hints;
  touches: Touch[];
  hosts: string[];
  mcp?: { server: string; tool: string };
  shell?: Shell;
}

export interface Shell {
  command: string;
  steps: Step[];
  /** Why the text could not be parsed. */
  problem?: string;
  /** Why it is too large to judge. */
  excess?: string;
  wantsUnconfined: boolean;
}

export interface Step extends Part {
  touches: Touch[];
}

export interface Surroundings {
  site: Site;
  parse: Parse;
  believed: (server: string) => readonly Hint[];
  /** False skips the work on paths that no rule would look at. */
  paths: boolean;
}

const FILE_TOOLS = ["read", "grep", "glob", "write", "edit"];

/** What is assumed of a tool that says nothing, or is not believed. */
const WORST: Hints = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

export function describe({ name, input, access, meta }: Call, around: Surroundings): Subject {
  const subject: Subject = { tool: name, kind: "other", hints: WORST, touches: [], hosts: [] };
  const mcp = meta?.mcp as { server: string; tool: string; hints?: Partial<Hints> } | undefined;
  if (name === "bash" && typeof input.command === "string") {
    subject.kind = "shell";
    subject.shell = shellOf(input.command, input.unconfined === true, around);
    subject.touches = subject.shell.steps.flatMap((step) => step.touches);
    protectDotenv(shownOrChanged(subject.shell.steps), around.site);
    return subject;
  }
  const hints = { ...WORST, readOnlyHint: !mcp && access === "read" };
  if (mcp) {
    subject.kind = "mcp";
    subject.mcp = { server: mcp.server, tool: mcp.tool };
    for (const hint of around.believed(mcp.server)) hints[hint] = mcp.hints?.[hint] ?? WORST[hint];
  } else if (FILE_TOOLS.includes(name)) {
    subject.kind = "file";
    hints.openWorldHint = false;
  }
  subject.hints = { ...hints, destructiveHint: hints.destructiveHint && !hints.readOnlyHint };
  subject.touches = pathsIn(name, input).map((path) =>
    touchFile(around.site, path, !hints.readOnlyHint),
  );
  if (name !== "glob") protectDotenv(subject.touches, around.site);
  if (around.paths && subject.touches.some(({ writes }) => writes))
    protectGit(subject.touches, around.site);
  if (subject.kind !== "file") subject.hosts = [...new Set(hostsIn(input))];
  return subject;
}

/** Git's config can name hooks and further config that lie anywhere in the project. */
function protectGit(touches: Touch[], { root, resolve }: Site): void {
  const places = repository(root).protect.map((path) => (resolve(path) ?? path).toLowerCase());
  for (const touch of touches) {
    if (places.some((place) => inside(touch.path.toLowerCase(), place))) touch.zone = "protected";
  }
}

function shellOf(
  command: string,
  wantsUnconfined: boolean,
  { site, parse, paths }: Surroundings,
): Shell {
  try {
    const { parts, problem } = split(command, parse);
    const steps = parts.map((part) =>
      Object.assign(part, { touches: paths ? touchesOf(part, site) : [] }),
    );
    return { command, steps, problem, wantsUnconfined };
  } catch (error) {
    return { command, steps: [], excess: (error as Error).message, wantsUnconfined };
  }
}

function pathsIn(tool: string, { path, paths, file_path, files }: Call["input"]): string[] {
  if (tool === "grep" || tool === "glob") return [typeof path === "string" && path ? path : "."];
  const listed: unknown[] = Array.isArray(files) ? files.map((file) => file?.path) : [];
  return [path, file_path, paths, listed].flat().filter((it) => typeof it === "string");
}

function hostsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(hostsIn);
  if (typeof value !== "string" || !/^\s*([a-z][\w+.-]*:\/\/|https?:)/i.test(value.slice(0, 200)))
    return [];
  const host = URL.canParse(value) ? new URL(value).hostname : "";
  return host ? [host.toLowerCase().replace(/\.$/, "")] : [];
}
