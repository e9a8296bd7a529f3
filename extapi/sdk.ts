// Speaks the AI SDK's language model interface (v4) to the providers that extensions write.
import type {
  LanguageModel,
  LanguageModelCall,
  LanguageModelPart,
  ModelMessage,
  PromptMessage,
  ProviderMetadata,
} from "glrs";

type Hooks = {
  /** Undefined when nothing handles the event. */
  before: (
    url: string,
    headers: Record<string, string>,
    body: string,
  ) => Promise<{ headers: Record<string, string>; body: string }> | undefined;
  after: (response: { url: string; status: number; headers: Record<string, string> }) => void;
};

/** The options for `create`, with a fetch that fires the provider events. */
export const withFetch = (options: object | null, hooks: Hooks) => ({
  ...options,
  fetch: async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    const { url, method, signal, redirect } = request;
    const body = await request.text();
    const headers = Object.fromEntries(request.headers);
    const sent = (await hooks.before(url, headers, body)) ?? { headers, body };
    const response = await fetch(url, {
      method,
      signal,
      redirect,
      headers: sent.headers,
      body: sent.body || undefined,
    });
    hooks.after({ url, status: response.status, headers: Object.fromEntries(response.headers) });
    return response;
  },
});

type Question = {
  request: {
    model: string;
    variant?: string;
    system?: string;
    tools?: { name: string; description: string; schema: Record<string, unknown> }[];
    side?: boolean;
  };
  messages: ModelMessage[];
  options: Partial<LanguageModelCall>;
  providerOptions: ProviderMetadata;
};

/** A stretch of text or reasoning, as the model will be given it back. */
type Block = { type: "text" | "reasoning"; text: string; providerOptions?: ProviderMetadata };

type Outcome = {
  text?: string;
  reasoning?: string;
  /** The blocks, if any has metadata. */
  native?: Block[];
  calls: { id: string; tool: string; input: string; native?: ProviderMetadata }[];
  usage?: { input?: number; output?: number; cached?: number };
  cut?: string;
  failure?: { status?: number; body: string };
};

type OnPart = (delta: string | undefined, reasoning: boolean) => void;

/** A fault in what a model gave, for which a position in this file would be of no use. */
class Malformed extends Error {}

/** Makes one call of a model. */
export async function ask(
  model: LanguageModel,
  { request, messages, options, providerOptions }: Question,
  abortSignal: AbortSignal,
  onPart: OnPart,
): Promise<Outcome> {
  const prompt = messages.map((message) => promptOf(message, request.model));
  const call: LanguageModelCall = {
    ...options,
    prompt: request.system ? [{ role: "system", content: request.system }, ...prompt] : prompt,
    tools: request.tools?.map(({ name, description, schema }) => ({
      type: "function",
      name,
      description,
      inputSchema: schema,
    })),
    reasoning: request.variant,
    providerOptions,
    abortSignal,
  };
  const reply = new Reply(onPart);
  try {
    if (model.doGenerate && (request.side || !model.doStream)) {
      const { content, ...end } = await model.doGenerate(call);
      for (const part of content) reply.add(part);
      reply.add({ ...end, type: "finish" });
    } else if (model.doStream) {
      const reader = (await model.doStream(call)).stream.getReader();
      abortSignal.addEventListener("abort", () => reader.cancel().catch(() => {}));
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        reply.add(next.value);
      }
    }
  } catch (error) {
    if (error instanceof Malformed) return { calls: [], failure: { body: error.message } };
    // The SDK's APICallError tells what the server said, which decides whether to retry.
    const { statusCode, responseBody, message } = Object(error);
    if (typeof statusCode !== "number") throw error;
    return { calls: [], failure: { status: statusCode, body: String(responseBody || message) } };
  }
  return reply.outcome();
}

/** Gathers the parts of a reply. */
class Reply {
  private blocks = new Map<string, Block>();
  private result: Outcome = { calls: [] };
  private finished = false;

  constructor(private onPart: OnPart) {}

  add(part: LanguageModelPart): void {
    if (typeof part?.type !== "string") throw new Malformed("a part needs a type");
    const [type] = part.type.split("-");
    const delta = "delta" in part ? part.delta : "text" in part ? part.text : undefined;
    if (/^(text|reasoning)-delta$/.test(part.type) && typeof delta !== "string") {
      throw new Malformed(`a ${part.type} part needs its text as a string in "delta"`);
    }
    const metadata = "providerMetadata" in part ? part.providerMetadata : undefined;
    if ((type === "text" || type === "reasoning") && part.type !== "reasoning-file") {
      const streamed = part.type !== type;
      const key = `${type} ${streamed ? "id" in part && part.id : this.blocks.size}`;
      const block: Block = this.blocks.get(key) ?? { type, text: "" };
      this.blocks.set(key, block);
      block.text += delta ?? "";
      block.providerOptions = metadata ?? block.providerOptions;
      this.onPart(delta, type === "reasoning");
      return;
    }
    this.onPart(undefined, false);
    if (part.type === "tool-call") {
      const input = typeof part.input === "string" ? part.input : JSON.stringify(part.input);
      this.result.calls.push({ id: part.toolCallId, tool: part.toolName, input, native: metadata });
    } else if (part.type === "finish") {
      const { inputTokens, outputTokens } = part.usage ?? {};
      const reason = part.finishReason?.unified ?? "stop";
      this.finished = true;
      this.result.cut = ["length", "content-filter", "error"].includes(reason) ? reason : undefined;
      this.result.usage = {
        input: inputTokens?.total,
        cached: inputTokens?.cacheRead,
        output: outputTokens?.total,
      };
    } else if (part.type === "error") {
      throw part.error;
    }
  }

  outcome(): Outcome {
    const blocks = [...this.blocks.values()];
    const joined = (type: Block["type"]) =>
      blocks.flatMap((block) => (block.type === type ? [block.text] : [])).join("");
    if (!this.finished && blocks.length + this.result.calls.length === 0) {
      return { calls: [], failure: { body: "its stream ended with no reply" } };
    }
    if (!this.finished) {
      // As a failure inside a stream, it is retried.
      return { calls: [], failure: { status: 200, body: "its stream ended with no finish part" } };
    }
    return {
      ...this.result,
      text: joined("text"),
      reasoning: joined("reasoning"),
      native: blocks.some((block) => block.providerOptions) ? blocks : undefined,
    };
  }
}

/** Puts a stored message in a prompt. Metadata goes back only to the model that wrote it. */
function promptOf(message: ModelMessage, label: string): PromptMessage {
  if (typeof message.content === "string") {
    return { role: "user", content: [{ type: "text", text: message.content }] };
  }
  const own = message.providerOptions?.glrs?.model === label;
  const nativeOf = (item: { providerOptions?: ProviderMetadata }) => {
    const native = item.providerOptions?.glrs?.native;
    return own && typeof native === "string" ? JSON.parse(native) : undefined;
  };
  const file = (data: string | Uint8Array, mediaType?: string) => ({
    type: "file",
    mediaType,
    data: { type: "data", data },
  });
  const blocks: unknown = nativeOf(message);
  const content = message.content.flatMap((part): object[] => {
    if (part.type === "image") return [file(part.image, part.mediaType)];
    if (part.type === "tool-call") return [{ ...part, providerOptions: nativeOf(part) }];
    if (part.type === "tool-result" && part.output.type === "content") {
      const value = part.output.value.map((v) =>
        v.type === "text" ? v : file(v.data, v.mediaType),
      );
      return [{ ...part, output: { type: "content", value } }];
    }
    return Array.isArray(blocks) || (part.type === "reasoning" && !own) ? [] : [part];
  });
  const parts = Array.isArray(blocks) ? [...blocks, ...content] : content;
  return { role: message.role, content: parts } as PromptMessage;
}
