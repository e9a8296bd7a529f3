// What zod makes of these is in expected.json, as zod under Node wrote it.
import { z } from "zod";

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});

const schemas = {
  tool: z.object({ a: z.string().min(2).describe("A"), n: z.number().int().max(9).default(1) }),
  strict: z.strictObject({ a: z.enum(["x", "yy"]) }).partial(),
  union: z.discriminatedUnion("a", [
    z.object({ a: z.literal("x") }),
    z.object({ a: z.literal("yy") }),
  ]),
  formats: z.union([
    z.email(),
    z.uuid(),
    z.url(),
    z.iso.datetime(),
    z.ipv6(),
    z.base64(),
    z.emoji(),
  ]),
  containers: z.tuple([z.coerce.number(), z.record(z.string(), z.boolean().nullable())]),
  piped: z
    .string()
    .trim()
    .transform((s) => s.length)
    .pipe(z.number().multipleOf(2))
    .catch(-1),
  refined: z.any().refine(async (v) => typeof v === "string", "text only"),
  recursive: Tree,
  imported: z.fromJSONSchema({ type: "array", items: { type: "string" }, minItems: 1 }),
};
const inputs = [
  null,
  " ab ",
  "a@b.test",
  "https://a.test/x",
  "😀",
  "::1",
  { a: "x" },
  { a: "yy", n: 1.5 },
  ["1", { k: null }],
  { name: "a", children: [{}] },
];

export default async () => {
  const results = { exports: Object.keys(z).sort().join(" ") };
  for (const [name, schema] of Object.entries(schemas)) {
    results[name] = JSON.stringify(z.toJSONSchema(schema, { io: "input" }));
    for (const [i, input] of inputs.entries()) {
      const { data, error } = await schema.safeParseAsync(input);
      results[`${name} ${i}`] = error ? z.prettifyError(error) : JSON.stringify(data);
    }
  }
  z.config(z.locales.fr());
  const { error } = z.string().safeParse(1);
  results.french = `${error instanceof z.ZodError} ${error.name} ${error.issues[0].message}`;
  return results;
};
