// Writes what a bug report needs, without secrets: /debug-dump, and a report after a crash.
import type { Glrs } from "glrs";

const SCHEMA = {
  description: "What /debug-dump writes.",
  type: "object",
  properties: {
    redact: { description: "Whether to mask secrets, as by default.", type: "boolean" },
  },
  additionalProperties: false,
};

export default (g: Glrs): void => {
  const layers = g.setting<{ redact?: boolean }>("debugDump", SCHEMA);
  const redact = layers.reduce((on, { value }) => value.redact ?? on, true);
  g.command("debug-dump", {
    description: "Write this session out for a bug report, secrets redacted",
    run: async (args) => (await import("./dump")).dump(g, args, redact),
  });
  g.cli("crash-report", {
    description: "Save a piped-in crash, secrets redacted (glrs runs this itself)",
    run: async (args) => (await import("./crash")).crash(g, args[0]),
  });
};
