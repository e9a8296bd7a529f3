import assert from "node:assert/strict";
import { parseArgs } from "node:util";

const options = {
  name: { type: "string", short: "n", default: "none" },
  tag: { type: "string", multiple: true },
  force: { type: "boolean", short: "f" },
};
const parse = (line, more = { allowPositionals: true }) => {
  const { values, positionals } = parseArgs({ args: line.split(" "), options, ...more });
  return [{ ...values }, positionals];
};

assert.deepEqual(parse("a --name=b=c - -- -f"), [{ name: "b=c" }, ["a", "-", "-f"]]);
assert.deepEqual(parse("-fnx --tag 1 --tag="), [{ force: true, name: "x", tag: ["1", ""] }, []]);
assert.deepEqual(parse("--odd x", { strict: false }), [{ odd: true, name: "none" }, ["x"]]);
for (const [line, code] of [
  ["--constructor", "UNKNOWN_OPTION"],
  ["--name", "INVALID_OPTION_VALUE"],
  ["--name --force", "INVALID_OPTION_VALUE"],
  ["--force=1", "INVALID_OPTION_VALUE"],
  ["word", "UNEXPECTED_POSITIONAL"],
]) {
  assert.throws(() => parse(line, {}), { code: `ERR_PARSE_ARGS_${code}` });
}
