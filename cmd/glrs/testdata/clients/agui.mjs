// Drives `glrs api ag-ui` with the official client, and prints the history that it ends with.
import { HttpAgent } from "@ag-ui/client";

const [url, token] = process.argv.slice(2);
const agent = new HttpAgent({ url, headers: { Authorization: `Bearer ${token}` } });
const tools = [{ name: "pick", description: "Picks a colour", parameters: { type: "object" } }];

async function run(resume) {
  let outcome;
  await agent.runAgent(
    { tools, resume },
    {
      onRunFinishedEvent: ({ event }) => {
        outcome = event.outcome;
      },
    },
  );
  return outcome;
}

agent.addMessage({ id: "1", role: "user", content: "Go" });
const [interrupt] = (await run()).interrupts;
console.log("interrupt:", interrupt.reason);
const allowed = { interruptId: interrupt.id, status: "resolved", payload: { value: "allow-once" } };
const pending = (await run([allowed])).pendingToolCallIds;
console.log("pending:", pending.length);
for (const id of pending) {
  agent.addMessage({ id: `result-${id}`, role: "tool", toolCallId: id, content: "red" });
}
await run();
agent.addMessage({ id: "2", role: "user", content: "Thanks" });
await run();
console.log(JSON.stringify(agent.messages));
