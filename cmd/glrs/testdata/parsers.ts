// `glrs parsers CASES` tries the parsers of the first-party extensions on seeded inputs.
import assert from "node:assert";
import type { Glrs, SkillSummary } from "glrs";
import { allowing, matchesText, quoteGlob } from "../../../builtin-extensions/approvals/entries";
import type { Site } from "../../../builtin-extensions/approvals/paths";
import { readVerdict } from "../../../builtin-extensions/approvals/rater";
import type { Entry } from "../../../builtin-extensions/approvals/settings";
import type { Subject } from "../../../builtin-extensions/approvals/subject";
import { Limits } from "../../../builtin-extensions/compact/limits";
import { serverOf } from "../../../builtin-extensions/mcp/entry";
import { namesFor } from "../../../builtin-extensions/mcp/names";
import { unquote } from "../../../builtin-extensions/one-shot/readable";
import { objectsIn } from "../../../builtin-extensions/one-shot/review";
import { permissions } from "../../../builtin-extensions/skills/allowed";
import { fill } from "../../../builtin-extensions/skills/commands";
import { commandName } from "../../../builtin-extensions/skills/find";

let seed = 1;
const below = (n: number): number => {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % n;
};
const draw = (pieces: Iterable<string>, most = 8): string => {
  const all = [...pieces];
  return Array.from({ length: below(most + 1) }, () => all[below(all.length)]).join("");
};
const ODD = 'ab é😀"\\\t\n$&*?[]{}(),.!^-/=';
const pick = <T>(all: T[]): T => all[below(all.length)];
const WORSE = ["destructive", "catastrophic", "attack"];
const verdict = (outcome: unknown): string =>
  JSON.stringify({ outcome, reason: draw([...ODD, '{"outcome":"safe"}']) }, null, below(2));
const stars = (glob: string): RegExp => new RegExp(`^${glob.replaceAll("*", ".*")}$`, "s");

const properties: Record<string, (g: Glrs) => void> = {
  "a glob entry matches as a regexp would, and a deny wherever an allow does"() {
    const [pattern, text] = [draw("aB* ").trim(), draw("aB ").trim()];
    const entry: Entry = { type: "shell", matcher: "glob", pattern };
    assert.equal(matchesText(entry, text, false), stars(pattern).test(text), `${pattern}|${text}`);
    if (!text.includes("  ") && matchesText(entry, text, false))
      assert.ok(matchesText(entry, text, true), `${pattern}|${text}`);
  },
  "a quoted path allows itself and no other, and any path can be tried"() {
    const [one, other] = [0, 1].map(() => `/x${draw(ODD.replace("/", ""))}y`);
    const allows = (glob: string, path: string): boolean => {
      const entry: Entry = { type: "tool", matcher: "exact", pattern: "read", path: glob };
      const touch = { path, named: path, zone: "outside", writes: false } as const;
      const site = { root: "/p", home: "/h" } as Site;
      return !!allowing([{ entry, origin: "" }], { tool: "read" } as Subject, site, touch);
    };
    assert.ok(allows(quoteGlob(one), one), one);
    assert.equal(allows(quoteGlob(one), other), one === other, `${one}|${other}`);
    allows(one, other);
  },
  "a verdict is read, whether fenced or thought about, and whatever its reason quotes"() {
    const outcome = pick(["safe", ...WORSE]);
    const thought = pick(["", `<think>${draw(ODD)}${verdict(pick(["safe", ...WORSE]))}</think>`]);
    const [open, close] = pick([[], ["```json\n", "\n```"], ["`", "`"]]);
    const answer = [thought, draw(" \n"), open, verdict(outcome), close, draw(" \n")].join("");
    assert.equal(readVerdict(answer)?.outcome, outcome, answer);
  },
  "no malformed or ambiguous verdict is safe"() {
    const [safe, worse] = [verdict("safe"), verdict(pick(WORSE))];
    const cut = (text: string) => text.slice(0, 1 + below(text.length - 1));
    const words = pick(["not", "It says", "attack", "<think>", "[", "é"]) + draw(ODD);
    const key = pick(["outcome", "Outcome", "outcom\\u0065"]);
    const answers = [
      cut(safe),
      safe.slice(cut(safe).length),
      words + safe,
      safe + words,
      safe + draw(ODD) + pick([worse, cut(worse)]),
      pick([worse, cut(worse)]) + draw(ODD) + safe,
      `{"${key}":"${pick(WORSE)}",${safe.slice(1)}`,
      `${safe.slice(0, -1)},"${key}":"${pick(WORSE)}"}`,
      `${safe.slice(0, -1)},"really":${worse}}`,
      `{"quoted":${safe}}`,
      `<think>${safe}</think>${draw(ODD)}`,
      verdict(pick([["safe"], { safe: true }, true, null, "unsafe", "not safe", "safe?", ""])),
    ];
    for (const answer of answers) assert.notEqual(readVerdict(answer)?.outcome, "safe", answer);
  },
  "allowed-tools matches as a regexp would"() {
    const [entry, tool] = [draw("ab*"), draw("ab")];
    const found = permissions({ allowedTools: [entry] } as SkillSummary, tool);
    assert.equal(found.length > 0, stars(entry).test(tool), `${entry}|${tool}`);
    const unclosed = { allowedTools: [`bash(x${entry}`] } as SkillSummary;
    assert.deepEqual(permissions(unclosed, "bash"), [`x${entry}`]);
  },
  "a size is refused, or is a positive count of tokens"() {
    const g = { setting: () => [], model: () => ({ context: 1_000_000 }) };
    const [limits, typed] = [new Limits(g as unknown as Glrs), draw("0019. kM%-e", 5)];
    try {
      limits.choose(typed);
    } catch (error) {
      return assert.match(String(error), /is not on, off, a count/);
    }
    assert.ok(Number.isInteger(limits.threshold()) && limits.threshold() > 0, typed);
  },
  "arguments go into a command as they are"() {
    const args = draw([...ODD, "$1", "$ARGUMENTS"]);
    assert.equal(fill("<$ARGUMENTS>", args), `<${args}>`);
    const word = draw("a $&\\");
    assert.equal(fill("<$2>", `a "${word}" c`), `<${word}>`);
  },
  "a command's name can be typed"() {
    assert.match(commandName(draw(`${ODD}\x1b\u00a0\u2003A`)), /^(?!-)[^\s/=A-Z]*$/);
  },
  "git's quoting is undone"() {
    const name = draw(ODD);
    const bytes = [...Buffer.from(name)].map((byte) => {
      const sign = { 9: "t", 10: "n", 34: '"', 92: "\\" }[byte];
      if (sign || byte > 126) return `\\${sign ?? byte.toString(8)}`;
      return String.fromCharCode(byte);
    });
    assert.equal(unquote(`"${bytes.join("")}"`), name);
  },
  "an object is found whole among prose"() {
    const object = JSON.stringify({ [draw(ODD)]: { a: draw(ODD) }, b: [draw(ODD)] });
    const prose = () => draw("a é}`\n");
    assert.deepEqual(objectsIn(prose() + object + prose()), [object]);
  },
  "MCP tools get valid names of their own"() {
    const pieces = ["a", "_", ".", "😀", "long".repeat(9)];
    const tools = [0, 1, 2].map((i) => ({ server: draw(pieces, 2), tool: draw(pieces, 2) + i }));
    const names = namesFor([...tools, { ...tools[0], server: `${tools[0].server}.` }]);
    assert.equal(new Set(names).size, 4);
    for (const name of names) assert.match(name, /^[\w-]{1,64}$/);
  },
  "a variable in an MCP entry is expanded once"(g) {
    process.env.DRAWN = draw([...ODD, "{env:HOME}"]);
    const entry = { command: "x", env: { a: "<{env:DRAWN}>" } };
    const server = serverOf(g, { entry, from: "", scope: "project" });
    assert.deepEqual("env" in server && server.env, { a: `<${process.env.DRAWN}>` });
  },
};

export default (g: Glrs): void => {
  g.cli("parsers", {
    description: "Try the parsers on seeded inputs",
    async run([cases]) {
      for (const [name, holds] of Object.entries(properties)) {
        try {
          for (let i = 0; i < Number(cases); i++) {
            holds(g);
            // The pause keeps the watchdog off on a busy machine.
            if (i % 10 === 0) await new Promise((resume) => setTimeout(resume));
          }
        } catch (error) {
          throw new Error(`${name}: ${error}`);
        }
      }
      g.print(`${Object.keys(properties).length} properties hold`);
    },
  });
};
