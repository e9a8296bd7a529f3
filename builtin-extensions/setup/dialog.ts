import type { Glrs, ModelError, ProviderInfo } from "glrs";
import LOCAL_STEPS from "./local.md";
import {
  addressIn,
  check,
  find,
  keyIn,
  modelsOf,
  providers,
  type Settled,
  save,
  withAddress,
} from "./steps";

// No provider's id and no model's label has this shape.
const [PASTE, SERVER, AGAIN, OTHER] = ["/paste", "/server", "/again", "/other"];

const askKey = async (g: Glrs, id: string, problem = ""): Promise<string | undefined> => {
  const pasted = await g.ask({
    title: `Paste your ${id} API key`,
    body: problem || "It is checked with one small call, and saved where only you can read it.",
    secret: true,
  });
  if (!pasted?.trim()) return undefined;
  try {
    return keyIn(pasted);
  } catch (error) {
    return askKey(g, id, `That is no key: ${(error as Error).message}.`);
  }
};

const askModel = async (g: Glrs, provider: ProviderInfo): Promise<string | undefined> => {
  let problem = "";
  const models = await modelsOf(g, provider).catch((error: Error) => {
    problem = error.message;
    return [];
  });
  const [first] = models;
  if (first && models.length === 1 && provider.local) return first.label;
  if (first) {
    const choices = models.map((m) => ({
      value: m.label,
      label: m.modelId,
      description: m.tools === false ? "cannot call tools" : m === first ? "a good start" : "",
    }));
    const label = await g.ask({
      title: `Which ${provider.id} model?`,
      choices: [...choices, { value: OTHER, label: "Another, by name" }],
      initial: first.label,
    });
    if (label !== OTHER) return label ?? undefined;
  }
  const id = await g.ask({
    title: `Type the name of a ${provider.id} model`,
    body: problem || undefined,
  });
  return id?.trim() ? `${provider.id}/${id.trim()}` : undefined;
};

/** Gets a model of one provider to answer. It throws what only another choice can mend. */
const connect = async (g: Glrs, provider: ProviderInfo, paste: boolean) => {
  let key = paste ? await askKey(g, provider.id) : undefined;
  const label = paste && !key ? undefined : await askModel(g, provider);
  while (label) {
    g.print(`Checking ${label} with one call…`);
    try {
      await check(g, { label, key });
      return { label, key };
    } catch (error) {
      // A pasted key could not take the place of one in the environment or the config.
      const replaceable = key || (provider.keySource ?? "saved") === "saved";
      if ((error as ModelError).class !== "auth" || !replaceable) throw error;
      key = await askKey(g, provider.id, (error as Error).message);
      if (!key) break;
    }
  }
  return undefined;
};

/** Names a server after its host, so that a key saved for one never goes to another. */
const idOf = (api: string): string => {
  const id = new URL(api).host.replace(/[^a-z0-9.]+/g, "-");
  return /[.\d]/.test(id) ? id : `${id}-server`;
};

/** Asks for the address of a provider that takes a key, or of any other server. */
const connectAt = async (g: Glrs, keyed?: string): Promise<Settled | undefined> => {
  const typed = await g.ask({
    title: "What is its base URL?",
    body: "Include the version, as in http://localhost:8080/v1",
  });
  if (!typed?.trim()) return undefined;
  const api = addressIn(typed);
  return withAddress(g, keyed ?? idOf(api), api, (provider) => connect(g, provider, !!keyed));
};

const connectWithKey = async (g: Glrs): Promise<Settled | undefined> => {
  const keyed = providers(g).filter((p) => p.missing.length > 0 || p.keySource);
  const id = await g.ask({ title: "Whose key is it?", choices: keyed.map((p) => p.id) });
  const provider = keyed.find((p) => p.id === id);
  if (!provider) return undefined;
  return provider.api ? connect(g, provider, true) : connectAt(g, provider.id);
};

/** Asks until a model answers or the user gives up, and returns the model that it saved. */
export const dialog = async (g: Glrs, only?: ProviderInfo): Promise<string | undefined> => {
  let settled: Settled | undefined;
  if (only) {
    settled = await (only.api ? connect(g, only, only.missing.length > 0) : connectAt(g, only.id));
  }
  for (let problem = ""; !settled && !only; ) {
    const found = await find(g);
    const nothing = process.env.GLRS_OFFLINE
      ? "No API key was found. While GLRS_OFFLINE is set, glrs looks for no model server."
      : `No API key or running model server was found.\n\n${LOCAL_STEPS.trim()}`;
    const answer = await g.ask({
      title: "Where should glrs get its model?",
      body: problem || (found.length === 0 ? nothing : undefined),
      choices: [
        ...found.map(({ provider, how }) => ({ value: provider.id, description: how })),
        { value: PASTE, label: "Paste an API key" },
        { value: SERVER, label: "Give a server's address" },
        { value: AGAIN, label: "Look again" },
      ],
      initial: found[0]?.provider.id ?? PASTE,
    });
    if (answer === null) return undefined;
    const ready = found.find(({ provider }) => provider.id === answer);
    try {
      problem = "";
      if (ready) settled = await connect(g, ready.provider, false);
      else if (answer === PASTE) settled = await connectWithKey(g);
      else if (answer === SERVER) settled = await connectAt(g);
    } catch (error) {
      problem = `That did not work: ${(error as Error).message}`;
    }
  }
  if (settled) g.print(await save(g, settled), "success");
  return settled?.label;
};

/** /setup. */
export const setup = async (g: Glrs): Promise<void> => {
  if (!g.canAsk) throw new Error("it needs a terminal; `glrs init --help` has a form for scripts");
  const label = await dialog(g);
  if (!label) {
    if (!g.model()) g.print("No model is set. /setup opens this again.", "warning");
    return;
  }
  await g.setModel(label);
  await g.reload();
};
