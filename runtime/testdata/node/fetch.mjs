import assert from "node:assert/strict";

const server = process.env.TEST_SERVER;
const echo = await fetch(`${server}/echo`, {
  method: "post",
  headers: { "X-Token": "t" },
  body: new URLSearchParams({ a: "é" }),
});
assert.deepEqual([echo.ok, echo.statusText, echo.headers.get("X-Seen")], [true, "OK", "POST t"]);
assert.equal(await echo.clone().text(), "a=%C3%A9");
assert.equal(await echo.text(), "a=%C3%A9");
await assert.rejects(echo.text(), TypeError);

const followed = await fetch(new URL("/moved", server));
assert.deepEqual([followed.url, followed.redirected], [`${server}/echo`, true]);
const manual = await fetch(`${server}/moved`, { redirect: "manual" });
assert.deepEqual([manual.ok, manual.status, manual.headers.get("location")], [false, 302, "/echo"]);
await assert.rejects(fetch(`${server}/moved`, { redirect: "error" }), TypeError);

// The response never ends, so its first part can only arrive as a stream.
const controller = new AbortController();
const endless = await fetch(`${server}/endless`, { signal: controller.signal });
const reader = endless.body.pipeThrough(new TextDecoderStream()).getReader();
assert.equal((await reader.read()).value, "first");
controller.abort();
await assert.rejects(reader.read(), { name: "AbortError" });
const slow = fetch(`${server}/endless`, { signal: AbortSignal.any([AbortSignal.timeout(20)]) });
await assert.rejects(
  slow.then((response) => response.text()),
  (error) => /Timeout|Abort/.test(error.name),
);

let n = 0;
const counter = new ReadableStream({ pull: (c) => (n < 5 ? c.enqueue(n++) : c.close()) });
const odd = new TransformStream({ transform: (i, c) => i % 2 && c.enqueue(Buffer.from(`${i}`)) });
assert.equal(await new Response(counter.pipeThrough(odd)).json(), 13);
await assert.rejects(
  new ReadableStream({ pull: () => Promise.reject(new Error("broken")) }).getReader().read(),
  /broken/,
);
