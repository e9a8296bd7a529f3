import { parseArgs } from "node:util";
import type { Glrs, ProviderInfo, TabChoices } from "glrs";
import { dialog } from "./dialog";
import LOCAL_STEPS from "./local.md";
import {
  addressIn,
  check,
  find,
  keyIn,
  modelsOf,
  named,
  type Settled,
  save,
  withAddress,
} from "./steps";

const USAGE = `Usage: glrs init [PROVIDER[/MODEL]] [--api URL] [--key-stdin] [--no-check] [--force]

Chooses the model that glrs starts on, and keeps the config's other keys. On a terminal it
asks for what it lacks. With a model, one of the first three flags or no terminal, it asks nothing.

  --api URL    the provider's base URL; any new id then names an OpenAI-compatible server
  --key-stdin  read the API key from stdin, and save it
  --no-check   do not try the model with a call
  --force      replace a model that the config already names`;

export const complete = (g: Glrs, before: string[]): TabChoices => [
  ...(before.length === 0 ? g.providers().map(({ id }) => id) : []),
  ...new Set(USAGE.match(/--[\w-]+/g)),
];

/** A fault in what was asked for, which exits 2. */
class Misuse extends Error {}

const parse = (args: readonly string[]) => {
  try {
    const { values, positionals } = parseArgs({
      args: [...args],
      allowPositionals: true,
      options: {
        api: { type: "string" },
        model: { type: "string" },
        "key-stdin": { type: "boolean" },
        "no-check": { type: "boolean" },
        force: { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
    if (positionals.length > 1) throw new Error("give one PROVIDER or PROVIDER/MODEL");
    const [name = "", ...id] = [...positionals, values.model].filter(Boolean).join("/").split("/");
    const api = values.api === undefined ? undefined : addressIn(values.api);
    if (!name && (api || values["key-stdin"])) throw new Error("name the provider");
    return {
      ...values,
      api,
      name,
      modelId: id.join("/"),
      flagged: Object.keys(values).some((flag) => flag !== "force"),
    };
  } catch (error) {
    throw new Misuse(`${(error as Error).message}; see glrs init --help`);
  }
};

type Form = ReturnType<typeof parse>;

const settle = async (g: Glrs, provider: ProviderInfo, form: Form): Promise<Settled> => {
  const key = form["key-stdin"] ? keyIn(await g.stdin()) : undefined;
  if (provider.missing.length > 0 && !provider.api) {
    throw new Misuse(`${provider.id} has no address: give --api URL`);
  }
  if (provider.missing.length > 0 && !key && !form["no-check"]) {
    const variables = provider.missing.join(", ");
    throw new Misuse(
      `${provider.id} has no key: set ${variables}, or pipe one in with --key-stdin`,
    );
  }
  const modelId = form.modelId || (await modelsOf(g, provider))[0]?.modelId;
  if (!modelId) throw new Misuse(`no model of ${provider.id} is known: give ${provider.id}/MODEL`);

  const settled = { label: `${provider.id}/${modelId}`, key };
  const { model } = g.userConfig.read();
  if (model && model !== settled.label && !form.force) {
    throw new Misuse(`the config already names ${model}; --force replaces it`);
  }
  if (!form["no-check"]) await check(g, settled);
  return settled;
};

const run = async (g: Glrs, form: Form): Promise<void> => {
  if (form.help) return g.print(USAGE);
  let provider = named(g, form.name);
  if (form.name && !provider && !form.api) {
    const ids = g.providers().map((p) => p.id);
    throw new Misuse(
      `there is no provider "${form.name}": give --api URL, or one of ${ids.join(", ")}`,
    );
  }
  if (g.canAsk && !form.flagged && !form.modelId) {
    if (!(await dialog(g, provider))) throw new Error("nothing was changed");
    return g.print("Run glrs in a project to start.");
  }

  let settled: Settled | undefined;
  if (form.api) {
    settled = await withAddress(g, provider?.id ?? form.name, form.api, (at) =>
      settle(g, at, form),
    );
  } else {
    provider ??= (await find(g))[0]?.provider;
    if (!provider) {
      const paste = "With a key, run: glrs init PROVIDER --key-stdin";
      throw new Misuse(
        `no API key or running model server was found.\n${paste}\n\n${LOCAL_STEPS.trim()}`,
      );
    }
    settled = await settle(g, provider, form);
  }
  if (settled) g.print(await save(g, settled));
};

export const init = async (g: Glrs, args: readonly string[]): Promise<void> => {
  try {
    await run(g, parse(args));
  } catch (error) {
    console.error(`glrs init: ${(error as Error).message}`);
    g.setExitCode(error instanceof Misuse ? 2 : 1);
  }
};
