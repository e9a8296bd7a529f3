// What the dialog and the form for scripts both do.
import type { Glrs, ModelInfo, ProviderInfo } from "glrs";

/** Long enough for a local server to load its model. */
const CHECK_MS = 90_000;
/** A share, since a count of tokens would be wrong for the next model. */
const AUTOCOMPACT = "80%";
/** These are offered first. */
const COMMON = ["anthropic", "openai", "google", "openrouter"];

export type Found = { provider: ProviderInfo; how: string };
export type Settled = { label: string; key?: string; api?: string };

const rank = ({ id }: ProviderInfo): number =>
  COMMON.includes(id) ? COMMON.indexOf(id) : COMMON.length;

export const providers = (g: Glrs): ProviderInfo[] =>
  [...g.providers()].sort((a, b) => rank(a) - rank(b));

export const named = (g: Glrs, name: string): ProviderInfo | undefined =>
  g
    .providers()
    .find((p) =>
      [p.id, ...(p.aliases ?? [])].some((id) => id.toLowerCase() === name.toLowerCase()),
    );

/** The providers that are ready: those with a key, then the servers that list a model. */
export const find = async (g: Glrs): Promise<Found[]> => {
  const serving = new Set((await g.models()).map((m) => m.provider));
  const ready = providers(g).filter((p) => p.missing.length === 0);
  const keyed = ready.filter((p) => p.keySource);
  const running = ready.filter((p) => !p.keySource && serving.has(p.id));
  const where = (source?: string) => (source === "saved" ? "saved key" : `key in ${source}`);
  return [
    ...keyed.map((provider) => ({ provider, how: where(provider.keySource) })),
    ...running.map((provider) => ({
      provider,
      how: provider.api ? `at ${provider.api}` : "ready",
    })),
  ];
};

/** A provider's models, with those that cannot call tools last. It waits for the catalogue only if it must. */
export const modelsOf = async (g: Glrs, { id, local }: ProviderInfo): Promise<ModelInfo[]> => {
  let models = await g.models({ provider: id }).catch((error) => {
    if (local) throw error;
    return [];
  });
  if (models.length === 0 && !local) {
    models = await g.models({ provider: id, refresh: "daily" }).catch(() => []);
  }
  return [...models.filter((m) => m.tools !== false), ...models.filter((m) => m.tools === false)];
};

/** Takes a key out of what people paste: `export NAME="key"`, or `Bearer key`. */
export const keyIn = (pasted: string): string => {
  const key = pasted
    .trim()
    .replace(/^(export\s+)?[A-Z_]+_(KEY|TOKEN\w*)\s*=\s*|^Bearer\s+/, "")
    .replace(/^(["'])(.*)\1$/, "$2");
  if (!key) throw new Error("no key was given");
  if (!/^[!-~]+$/.test(key))
    throw new Error("a key is one word of plain letters, digits and signs");
  return key;
};

export const addressIn = (typed: string): string => {
  const api = typed.trim();
  if (!/^https?:\/\/[^\s/]\S*$/i.test(api)) {
    throw new Error("the address must be a URL such as http://localhost:8080/v1");
  }
  return api;
};

/** Gives a provider an address while `work` runs. Only `save` puts it in the config. */
export const withAddress = async (
  g: Glrs,
  id: string,
  api: string,
  work: (provider: ProviderInfo) => Promise<Settled | undefined>,
): Promise<Settled | undefined> => {
  const redirect = g.redirect(id, api);
  try {
    const provider = named(g, id);
    const settled = provider && (await work(provider));
    return settled && { ...settled, api };
  } finally {
    redirect.dispose();
  }
};

/** Makes one small call, and rejects with the provider's reason if it fails. */
export const check = async (g: Glrs, { label, key }: Settled): Promise<void> => {
  const signal = AbortSignal.timeout(CHECK_MS);
  try {
    await g.complete({ model: label, apiKey: key, prompt: "Say OK.", maxTokens: 16, signal });
  } catch (error) {
    throw signal.aborted ? new Error(`${label} did not answer in ${CHECK_MS / 1000} s`) : error;
  }
};

/** Saves the key, the address and the model, and says what was done. */
export const save = async (g: Glrs, { label, key, api }: Settled): Promise<string> => {
  const [provider = ""] = label.split("/");
  if (key) g.saveKey(provider, key);
  const { autocompact = AUTOCOMPACT } = g.userConfig.read();
  const file = await g.userConfig.change({
    model: label,
    ...(api && { providers: { [provider]: { api } } }),
    ...(autocompact === AUTOCOMPACT && { autocompact }),
  });

  const lines = [`Wrote ${file}: model ${label}, autocompact ${JSON.stringify(autocompact)}.`];
  const source = named(g, provider)?.keySource;
  if (key)
    lines.push(`The key is saved under ${g.places.data}/secrets, where only you can read it.`);
  if (key && source !== "saved")
    lines.push(`The key in ${source} wins over it until you remove that.`);
  return lines.join("\n");
};
