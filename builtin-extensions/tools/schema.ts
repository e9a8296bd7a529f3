// Shorthand for the JSON Schemas of the tools' input.
type Schema = Record<string, unknown>;

export const object = (
  required: Record<string, Schema>,
  optional: Record<string, Schema> = {},
) => ({
  type: "object" as const,
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export const list = (items: Schema): Schema => ({ type: "array", minItems: 1, items });

export const text = (description?: string): Schema => ({ type: "string", description });

export const flag = (description?: string): Schema => ({ type: "boolean", description });

export const count = (description: string, maximum?: number): Schema => ({
  type: "integer",
  minimum: 1,
  maximum,
  description,
});

export const path: Schema = { type: "string", minLength: 1 };
