import assert from "node:assert/strict";
import EventEmitter from "node:events";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { format, inspect } from "node:util";

const order = [];
setTimeout(() => order.push("too late"), 600_000).unref();
setTimeout((word) => order.push(word), 0, "soon");
setTimeout(() => order.push("late"), 5);
clearTimeout(+setTimeout(() => order.push("never"), 0));
clearTimeout(undefined);
queueMicrotask(() => order.push("micro"));
await sleep(20);
assert.deepEqual(order, ["micro", "soon", "late"]);

async function* count() {
  yield 1;
  yield await sleep(1, 2);
}
const counted = [];
for await (const n of count()) counted.push(n);
assert.deepEqual([counted, [[3], 4], new Array(1)].flat(2), [1, 2, 3, 4]);

const original = {
  when: new Date(5),
  map: new Map([[1, new Set([/a/g])]]),
  bytes: Uint8Array.of(1),
};
original.self = original;
const copy = structuredClone(original);
assert.deepEqual(copy, original);
assert.ok(copy.self === copy && copy.map !== original.map);
assert.throws(() => structuredClone({ f() {} }), { name: "DataCloneError" });
assert.throws(() => assert.deepEqual({ a: [1] }, { a: ["1"] }), { name: "AssertionError" });

const segments = new Intl.Segmenter(undefined, { granularity: "grapheme" }).segment(
  "e\u0301👨‍👩‍👧🇫🇷",
);
assert.deepEqual(
  [...segments].map((s) => s.index),
  [0, 2, 10],
);
assert.equal("a\u0007b".replace(/\p{Cc}/gu, ""), "ab");
assert.equal(/<(b|i)>(.*?)<\/\1>/.exec("<b>x</i></b>")[2], "x</i>");
assert.equal(
  `${homedir()}
import a from "b";`,
  `${process.env.HOME}\nimport a from "b";`,
);

assert.equal(format("%s is %d%%", "it", 5, { a: [1n, "b"] }), "it is 5% { a: [ 1n, 'b' ] }");
assert.equal(
  inspect(new Map([["a", { b: { c: { d: 1 } } }]])),
  "Map(1) { 'a' => { b: { c: [Object] } } }",
);

function Legacy() {
  EventEmitter.call(this);
}
Object.setPrototypeOf(Legacy.prototype, EventEmitter.prototype);
const heard = [];
const emitter = new Legacy().once("a", (x) => heard.push(x));
assert.deepEqual([emitter.emit("a", 1), emitter.emit("a", 2), heard], [true, false, [1]]);
assert.throws(() => emitter.emit("error", new Error("unheard")), /unheard/);
assert.deepEqual([new TypeError("a"), new Error()].map(String), ["TypeError: a", "Error"]);
assert.deepEqual(
  [0, 999, -1000, 1234567.5, 0.12345, Number.NaN].map((n) => n.toLocaleString("en-US")),
  ["0", "999", "-1,000", "1,234,567.5", "0.123", "NaN"],
);
assert.equal((1200).toLocaleString("en-US", { minimumFractionDigits: 2 }), "1,200.00");
assert.equal((1200.6).toLocaleString("en-US", { maximumFractionDigits: 0 }), "1,201");
