// Drives `glrs acp` with the official client, and prints what it gets.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";

const glrs = spawn("glrs", ["acp", "--approvals", "manual"], {
  stdio: ["pipe", "pipe", "inherit"],
});
const stream = ndJsonStream(Writable.toWeb(glrs.stdin), Readable.toWeb(glrs.stdout));
const place = { cwd: process.cwd(), mcpServers: [] };
let onText = () => {};

await client({ name: "test" })
  .onNotification("session/update", ({ params }) => {
    console.log(JSON.stringify(params.update));
    if (params.update.sessionUpdate === "agent_message_chunk") onText();
  })
  .onRequest("session/request_permission", ({ params }) => {
    const [{ kind, optionId }] = params.options;
    console.log("asked:", kind);
    return { outcome: { outcome: "selected", optionId } };
  })
  .connectWith(stream, async (agent) => {
    await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await agent.request("session/new", place);
    const say = (text) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    console.log((await say("Write it")).stopReason);
    onText = () => agent.notify("session/cancel", { sessionId });
    console.log((await say("Go on")).stopReason);
    onText = () => {};
    await agent.request("session/close", { sessionId });
    console.log("listed:", (await agent.request("session/list", {})).sessions[0].title);
    await agent.request("session/load", { sessionId, ...place });
    console.log("loaded");
  });
glrs.stdin.end();
