import type { Glrs } from "glrs";
import { type Row, table } from "./table";

export const modelRows = (g: Glrs): Row[] => {
  const active = g.model();
  if (!active) return [{ label: "Model", value: "none; choose one with /model provider/id" }];
  const effort = active.variant ? ` (${active.variant} effort)` : "";
  const lacks = active.missing.length > 0 ? ` (set ${active.missing.join(", ")} first)` : "";
  return [
    { label: "Model", value: active.modelId + effort },
    { label: "Provider", value: active.provider + lacks },
  ];
};

export const model = async (g: Glrs, args: string): Promise<void> => {
  const [label, effort, ...rest] = args.split(/\s+/);
  if (rest.length > 0) throw new Error("give provider/id, and at most an effort after it");
  if (label) await g.setModel(label, effort);
  g.print(table(modelRows(g), "muted", "prompt"));
};
