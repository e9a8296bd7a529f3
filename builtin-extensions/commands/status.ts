import type { Glrs } from "glrs";
import { type Row, table } from "./table";

const count = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

const modelRows = (g: Glrs): Row[] => {
  const active = g.model();
  if (!active) return [{ label: "Model", value: "none; choose one with /setup or /model" }];
  const effort = active.variant ? ` (${active.variant} effort)` : "";
  const lacks = active.missing.length > 0 ? ` (set ${active.missing.join(", ")} first)` : "";
  return [
    { label: "Model", value: active.modelId + effort },
    { label: "Provider", value: active.provider + lacks },
  ];
};

const context = (g: Glrs): string => {
  const { tokens, context } = g.usage();
  if (!context)
    return `${tokens === null ? "not measured yet" : `${count(tokens)} tokens`}, window unknown`;
  if (tokens === null) return `not measured yet, window of ${count(context)} tokens`;
  return `${count(tokens)} of ${count(context)} tokens (${Math.round((100 * tokens) / context)}%)`;
};

const spent = (g: Glrs): string => {
  const { input, cached, output, cost } = g.usage().total;
  const price = cost > 0 ? `, $${cost.toFixed(cost < 1 ? 4 : 2)}` : "";
  return `${count(input)} in (${count(cached)} cached), ${count(output)} out${price}`;
};

/** Other extensions add rows: `g.events.on("status", (rows) => rows.push({ label, value }))`. */
export const status = (g: Glrs): void => {
  const session = g.session();
  const rows: Row[] = [
    { label: "Mode", value: g.readOnly ? "chat (read-only)" : "code" },
    { label: "Surface", value: g.hasUI ? "full screen" : "plain" },
    { label: "Project", value: g.root },
    ...modelRows(g),
    { label: "Conversation", value: session.file ? session.id : "not recorded" },
    { label: "Turns", value: count(session.turns) },
    { label: "Context", value: context(g) },
    { label: "Tokens", value: spent(g) },
  ];
  g.events.emit("status", rows);
  g.print(table(rows, "muted", "prompt"));
};
