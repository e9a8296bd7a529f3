// What the `approvals` key of the config may hold.

export const MODES = ["manual", "write", "assisted", "auto", "bypass"] as const;
export type Mode = (typeof MODES)[number];

export const HINTS = [
  "readOnlyHint",
  "destructiveHint",
  "idempotentHint",
  "openWorldHint",
] as const;
export type Hint = (typeof HINTS)[number];
export type Hints = Record<Hint, boolean>;

const text = { type: "string", minLength: 1 };
const flag = { type: "boolean" };
const object = (properties: object) => ({
  type: "object",
  properties,
  additionalProperties: false,
});
const when = (key: string, value: string, must: object, otherwise: object = {}) => ({
  if: { properties: { [key]: { const: value } } },
  // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
  then: must,
  else: otherwise,
});
const about = (description: string, schema: object) => ({ description, ...schema });
const type = (...types: string[]) => ({ properties: { type: { enum: types } } });
const pattern = (schema: object) => ({ properties: { pattern: schema } });

const entries = { $ref: "#/$defs/entries" };
const trust = object({
  trustAnnotations: {
    description: "The hints that are believed.",
    type: "array",
    items: { enum: HINTS },
  },
});
const hints = {
  ...object(Object.fromEntries(HINTS.map((hint) => [hint, flag]))),
  minProperties: 1,
};

const entry = {
  ...object({
    type: {
      description: "Only a shell entry can allow a command.",
      enum: ["shell", "tool", "mcpTool"],
    },
    matcher: { description: "How the pattern is read.", enum: ["exact", "glob", "regexp", "hint"] },
    pattern: { description: "The command or the tool's name, or the hints to match." },
    server: about("For mcpTool: a key of mcpServers, or *.", text),
    host: about("The call's input must hold a URL on this host.", text),
    path: about("For tool: a glob of the paths that it covers.", text),
    rate: about("For shell: keep the rater as a tripwire.", flag),
    unconfined: about("For shell: run it unconfined.", flag),
  }),
  required: ["type", "matcher", "pattern"],
  dependentSchemas: { server: type("mcpTool"), host: type("tool", "mcpTool"), path: type("tool") },
  allOf: [
    when("type", "mcpTool", { required: ["server"] }),
    when("matcher", "regexp", pattern({ maxLength: 200 })),
    when("matcher", "hint", { allOf: [type("tool", "mcpTool"), pattern(hints)] }, pattern(text)),
  ],
};

export const schema = {
  ...object({
    mode: { description: "By default assisted.", enum: MODES },
    rater: about("The model that rates commands; by default the active one.", text),
    raterTimeoutMs: { description: "How long a rating may take.", type: "integer", minimum: 1 },
    acceptUnconfined: about("Runs safe commands where the system cannot confine them.", flag),
    allow: about("What runs unasked. A later file's list replaces an earlier one's.", entries),
    deny: about("What is refused in every mode. The files' lists add up.", entries),
    escalate: about("What always asks. The files' lists add up.", entries),
    mcp: {
      description: "Which hints of MCP servers are believed.",
      ...object({
        defaults: about("For the servers that are not named.", trust),
        servers: { description: "By key.", type: "object", additionalProperties: trust },
      }),
    },
  }),
  description: "Who approves tool calls: a mode, or a mode with rules.",
  type: ["string", "object"],
  if: { type: "object" },
  else: { enum: MODES },
  $defs: { entries: { type: "array", items: entry } },
};
