import type { Glrs, ModelInfo, Picker } from "glrs";
import { matching, needs, price, tokens, usableFirst } from "./facts";

const show = (g: Glrs): void => {
  const active = g.model();
  if (!active) {
    g.print("No model is set. /setup finds one, and /model provider/id names one.");
    return;
  }
  const effort = active.variant ? ` (${active.variant} effort)` : "";
  const lacks = needs(active) && ` (${needs(active)}; /setup takes a key)`;
  const row = (label: string, text: string) => [
    { text: label.padEnd(10) },
    { text, tone: "prompt" as const },
  ];
  g.print([row("Model", active.modelId + effort), row("Provider", active.provider + lacks)]);
};

const pickModel = async (g: Glrs, words: string[]): Promise<ModelInfo | undefined> => {
  const active = g.model()?.label;
  const models = usableFirst(matching(await g.models(), words));
  if (models.length === 0) {
    throw new Error(`no known model matches "${words.join(" ")}"; provider/id names any other`);
  }
  if (!g.canAsk) {
    const some = models.slice(0, 5).map((m) => m.label);
    throw new Error(`give provider/id, such as ${some.join(" or ")}`);
  }
  const label = await g.ask({
    title: active ? `Which model? It is now ${active}` : "Which model?",
    choices: models.map((m) => ({
      value: m.label,
      description: [needs(m), m.tools === false && "no tools", tokens(m.context), price(m)]
        .filter(Boolean)
        .join(" · "),
    })),
    initial: words.length === 0 ? active : undefined,
  });
  return models.find((m) => m.label === label);
};

/** Undefined leaves the effort to the config and the model, and null is a dismissal. */
const pickEffort = async (g: Glrs, model: ModelInfo): Promise<string | null | undefined> => {
  if (!model.variants?.length) return undefined;
  const now = g.model()?.variant ?? "";
  const effort = await g.ask({
    title: "How hard should it think?",
    choices: ["default", ...model.variants],
    initial: model.variants.includes(now) ? now : "default",
  });
  return effort === "default" ? undefined : effort;
};

const switchTo = async (g: Glrs, label: string, effort: string | undefined): Promise<void> => {
  await g.setModel(label, effort);
  if ((await g.rememberModel()) === "written") g.print("This project will start on that model.");
};

const switchByName = async (g: Glrs, [label = "", typed, ...rest]: string[]): Promise<void> => {
  if (rest.length > 0) throw new Error("give provider/id, and at most an effort after it");
  const effort = typed?.toLowerCase();
  if (effort) {
    const [provider = "", ...id] = label.split("/");
    const known = await g.models({ provider }).catch(() => []);
    const variants = known.find((m) => m.modelId === id.join("/"))?.variants;
    if (variants && !variants.includes(effort)) {
      throw new Error(`the efforts of ${label} are ${variants.join(", ")}`);
    }
  }
  await switchTo(g, label, effort);
};

/** Holds the active model, and those that are ready for work. */
export const picker = async (g: Glrs): Promise<Picker> => {
  const current = g.model()?.label ?? "";
  const ready = (await g.models()).filter((m) => m.missing.length === 0 && m.tools !== false);
  const labels = current ? new Set([current, ...ready.map((m) => m.label)]) : [];
  return {
    title: "Model",
    kind: "model",
    current,
    choices: [...labels].map((value) => ({ value })),
  };
};

export const model = async (g: Glrs, args: string): Promise<void> => {
  const words = args.split(/\s+/).filter(Boolean);
  if (/^[^/]+\/./.test(words[0] ?? "")) {
    await switchByName(g, words);
  } else if (g.canAsk || words.length > 0) {
    const picked = await pickModel(g, words);
    const effort = picked && (await pickEffort(g, picked));
    if (picked && effort !== null) await switchTo(g, picked.label, effort);
  }
  show(g);
};
