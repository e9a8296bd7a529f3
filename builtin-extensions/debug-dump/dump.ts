// /debug-dump.
import { join } from "node:path";
import type { DumpContent, Glrs, ModelCall } from "glrs";
import { environment, newFolder } from "./archive";
import { maskedConfig, redaction } from "./secrets";

const UNSAFE = "--unsafe-no-redact";
const HARMLESS_OPTIONS =
  /^(maxOutputTokens|temperature|top[PK]|(presence|frequency)Penalty|seed|stopSequences)$/;

export async function dump(g: Glrs, args: string, configured: boolean): Promise<void> {
  if (args && args.toLowerCase() !== UNSAFE) throw new Error(`its only option is ${UNSAFE}`);
  const redact = configured && !args ? redaction(g) : undefined;
  const folder = newFolder(g);
  const { values } = g.configFiles();
  const request = g.lastCall()?.request;
  const decisions = g.entries("approvals.decision");
  const env = {
    ...environment(g, g.model()?.label),
    extensions: g.inspect().extensions.map(({ name, origin }) => ({ name, origin })),
  };

  // Each file is taken hold of at once, so that they agree even during a turn.
  const problems: string[] = [];
  const write = (name: string, content: DumpContent | undefined) =>
    content &&
    g.dump(join(folder, name), content, { redact }).catch((error: Error) => {
      problems.push(`${name} could not be written: ${error.message}`);
    });
  await Promise.all([
    write("transcript.json", { from: "log" }),
    write("config.json", { json: redact ? maskedConfig(values) : values }),
    write("model-request.json", request && { json: describe(request, values) }),
    write("model-messages.json", request && { from: "lastCall" }),
    write("approvals.json", decisions.length > 0 ? { json: decisions } : undefined),
    write("env.json", { json: env }),
    write("debug-log.txt", { text: [...g.debugLog(), ""].join("\n") }),
    gitState(g).then((json) => write("git-state.json", json && { json })),
  ]);

  const written = problems.length > 0 ? "Debug dump written only in part" : "Debug dump written";
  if (redact) {
    g.print(`${written}, with secrets redacted:\n${folder}`);
    g.print(
      "Redaction finds known secrets and their usual shapes, and leaves your code and words. " +
        "Read the files before you share them.\n" +
        `For a raw dump, add ${UNSAFE} or set debugDump.redact to false.`,
      "muted",
    );
  } else {
    g.print(`${written}:\n${folder}`);
    g.print([[{ text: "UNSANITIZED — may contain secrets", tone: "danger", bold: true }]]);
  }
  for (const problem of problems) g.print(problem, "warning");
}

interface Tuned {
  requestOptions?: Record<string, unknown>;
  models?: Record<string, Tuned | undefined>;
}

function describe(request: ModelCall["request"], config: Record<string, unknown>): object {
  const { model, variant, maxTokens, system = "", tools = [] } = request;
  const [id, ...rest] = model.split("/");
  const provider = (config.providers as Record<string, Tuned | undefined> | undefined)?.[id];
  const options = Object.entries({
    ...provider?.requestOptions,
    ...provider?.models?.[rest.join("/")]?.requestOptions,
  }).filter(([key]) => HARMLESS_OPTIONS.test(key));
  return {
    systemPrompt: system,
    tools,
    modelParams: { model, reasoningEffort: variant, maxTokens, ...Object.fromEntries(options) },
    toolChoice: tools.length > 0 ? "auto" : "none",
  };
}

/** Undefined outside a repository, and without git. */
async function gitState(g: Glrs): Promise<object | undefined> {
  const git = async (...args: string[]): Promise<string | undefined> => {
    const run = await g.shell
      .run('git --no-optional-locks -c core.fsmonitor=false "$@"', { args, timeoutMs: 10_000 })
      .catch(() => undefined);
    return run?.code === 0 ? run.stdout.head.trim() : undefined;
  };
  const [branch, remote, status] = await Promise.all([
    git("branch", "--show-current"),
    git("remote", "get-url", "origin"),
    // Git must not enter a nested repository, whose config can run code.
    git("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"),
  ]);
  if (branch === undefined) return undefined;
  return { branch: branch || "HEAD", remote, dirty: status === undefined ? "unknown" : !!status };
}
