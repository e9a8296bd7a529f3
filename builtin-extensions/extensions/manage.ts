import type { Glrs, Line, Tone, ToolResult } from "glrs";

const packagePrefix = "@glrs-dev/glrs-ext-";

export async function reload(g: Glrs): Promise<void> {
  await g.reload();
  const { extensions, skipped } = g.inspect();
  const failed = skipped.filter(({ state }) => state === "broken").map(({ name }) => name);
  if (failed.length > 0) g.print(`Reloaded, except for ${failed.join(", ")}.`, "warning");
  else g.print(`Reloaded ${extensions.length} extensions.`);
}

export async function extensions(g: Glrs, args: string): Promise<void> {
  if (args === "") return g.print(listing(g));
  const [, verb, name] = /^(enable|disable)\s+(\S+)$/.exec(args.toLowerCase()) ?? [];
  if (!name) return g.print("Usage: /extensions [enable NAME | disable NAME]", "warning");
  const { content, failed } = await choose(g, name, verb === "enable");
  g.print(content, failed ? "warning" : "muted");
}

/** The model's way to choose, which must not free it from the gate. */
export async function configure(g: Glrs, name: string, on: boolean): Promise<ToolResult> {
  if (!on && name.toLowerCase().replace(packagePrefix, "") === "approvals") {
    return { content: "Only the user can turn approvals off.", failed: true };
  }
  return choose(g, name, on);
}

type Outcome = { content: string; failed?: boolean };

async function choose(g: Glrs, name: string, on: boolean): Promise<Outcome> {
  const state = on ? "enabled" : "disabled";
  const refusal = (content: string): Outcome => ({ content, failed: true });
  switch (await g.setExtension(name, on)) {
    case "written":
      await g.reload();
      return { content: `${name} is now ${state} in .glrs/config.json.` };
    case "already":
      return { content: `${name} is already ${state}.` };
    case "unknown": {
      const known = g.available().map((one) => one.name);
      return refusal(
        `${name} is not a first-party extension (${known.join(", ")}). ` +
          "To turn off another, list it under extensions.disable in the config.",
      );
    }
    case "not-allowed":
      return refusal(
        'glrs may not edit the config. Add "extensions" to agentConfigAllowlist, or ' +
          `${on ? "take it out of" : "list it under"} extensions.disable yourself and /reload.`,
      );
    case "failed":
      return refusal("The config could not be written, and is as it was.");
  }
}

function listing(g: Glrs): Line[] {
  const { extensions, skipped } = g.inspect();
  const lines: Line[] = [];
  const add = (name: string, origin: string, detail: string, tone: Tone): void => {
    const from = origin.startsWith(packagePrefix) ? "first-party" : origin;
    lines.push([
      { text: name, tone: "accent", bold: true },
      { text: `  ${from}`, tone: "muted" },
    ]);
    if (detail) lines.push([{ text: `  ${detail}`, tone }]);
  };
  for (const { name, origin, contributed } of extensions) add(name, origin, contributed, "muted");
  for (const { name, origin, state, problem } of skipped) {
    add(name, origin, problem ? `${state}: ${problem}` : state, "warning");
  }
  for (const { name, state } of g.available()) {
    if (state === "off") add(name, packagePrefix, "disabled", "warning");
  }
  return lines;
}
