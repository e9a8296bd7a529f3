package model

import (
	"slices"
	"strings"
	"sync"
)

// A providerRow is all that glrs knows of a provider before reading config.
type providerRow struct {
	id      string
	aliases []string
	// keys are the environment variables that may hold the key. The first one set wins.
	keys []string
	// keyHeader carries the key, where that is not a bearer token.
	keyHeader string
	// api is the base URL. It may name environment variables as ${NAME}.
	api string
	// protocol is by default Chat.
	protocol string
	chat     chatDialect
	messages messagesDialect
	// alternates is for providers that refuse a user's message after anything but a reply.
	alternates bool
	// route, if set, changes the row by the environment or for one model.
	route func(row *providerRow, modelID string)
	// keyCommand prints a key when none is set.
	keyCommand []string
	// start is the command that starts a local server.
	start string
}

var builtinProviders = sync.OnceValue(func() []providerRow {
	list := strings.Fields
	openAI := chatDialect{completionTokens: true, callID: portableID}
	mistral := chatDialect{noStreamOptions: true, mistral: true, callID: func(id string) string { return digest(id)[:9] }}
	return []providerRow{
		{id: "amazon-bedrock", aliases: list("bedrock aws"), keys: list("AWS_BEARER_TOKEN_BEDROCK"), route: routeBedrock},
		{id: "anthropic", aliases: list("claude"), keys: list("ANTHROPIC_API_KEY"),
			api: "https://api.anthropic.com/v1", protocol: Messages, messages: messagesDialect{autoCache: true}},
		{id: "azure", aliases: list("azure-openai azure-ai foundry"), keyHeader: "Api-Key",
			keys: list("AZURE_FOUNDRY_API_KEY AZURE_API_KEY AZURE_OPENAI_API_KEY"),
			api:  "https://${AZURE_RESOURCE_NAME}.openai.azure.com/openai/v1", protocol: Responses, chat: openAI, route: routeAzure},
		{id: "cerebras", keys: list("CEREBRAS_API_KEY"), api: "https://api.cerebras.ai/v1"},
		{id: "cohere", keys: list("COHERE_API_KEY"), api: "https://api.cohere.ai/compatibility/v1", chat: chatDialect{noStreamOptions: true}},
		{id: "deepseek", keys: list("DEEPSEEK_API_KEY"), api: "https://api.deepseek.com/v1", chat: chatDialect{reasonedCalls: true}},
		{id: "google", aliases: list("gemini google-ai"), keys: list("GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY"),
			api: "https://generativelanguage.googleapis.com/v1beta/openai", chat: chatDialect{signedCalls: true}},
		{id: "google-vertex", aliases: list("vertex google-vertex-ai"), keys: list("GOOGLE_OAUTH_ACCESS_TOKEN"),
			keyCommand: list("gcloud auth application-default print-access-token"),
			chat:       chatDialect{signedCalls: true, vertex: true}, messages: messagesDialect{vertex: true}, route: routeVertex},
		{id: "groq", keys: list("GROQ_API_KEY"), api: "https://api.groq.com/openai/v1"},
		{id: "llamacpp", aliases: list("llama.cpp llama-cpp"), api: "http://127.0.0.1:8080/v1", start: "llama-server -m MODEL.gguf --jinja"},
		{id: "lmstudio", aliases: list("lm-studio"), api: "http://127.0.0.1:1234/v1", start: "lms server start"},
		{id: "mistral", keys: list("MISTRAL_API_KEY"), api: "https://api.mistral.ai/v1", chat: mistral, alternates: true},
		{id: "ollama", protocol: Ollama, route: routeOllama, start: "ollama serve"},
		{id: "openai", keys: list("OPENAI_API_KEY"), api: "https://api.openai.com/v1", protocol: Responses, chat: openAI},
		{id: "openrouter", aliases: list("open-router"), keys: list("OPENROUTER_API_KEY"),
			api: "https://openrouter.ai/api/v1", chat: chatDialect{router: true}},
		{id: "perplexity", keys: list("PERPLEXITY_API_KEY"), api: "https://api.perplexity.ai/orchestrator/v1", route: routePerplexity},
		{id: "togetherai", aliases: list("together together-ai"), keys: list("TOGETHER_AI_API_KEY TOGETHER_API_KEY"),
			api: "https://api.together.xyz/v1"},
		{id: "vllm", api: "http://127.0.0.1:8000/v1", start: "vllm serve MODEL --enable-auto-tool-choice --tool-call-parser PARSER"},
		{id: "xai", aliases: list("grok"), keys: list("XAI_API_KEY"), api: "https://api.x.ai/v1", chat: chatDialect{cacheHeader: "X-Grok-Conv-Id"}},
	}
})

// routePerplexity reaches Claude through Messages, which has its cache marks and signed thinking.
func routePerplexity(row *providerRow, modelID string) {
	if strings.Contains(modelID, "claude") {
		row.protocol = Messages
	}
}

// findProvider returns the row that name stands for. Any other name is a Chat
// Completions server that only config can describe.
func findProvider(name string) providerRow {
	for _, row := range builtinProviders() {
		if row.isNamed(name) {
			return row
		}
	}
	return providerRow{id: name}
}

// isNamed reports whether name is the row's id, which is in lower case if it is built in, or an alias.
func (row providerRow) isNamed(name string) bool {
	lower := strings.ToLower(name)
	return row.id == lower || slices.Contains(row.aliases, lower)
}

func builtinIDs() (ids []string) {
	for _, row := range builtinProviders() {
		ids = append(ids, row.id)
	}
	return ids
}
