package model

import (
	"slices"
	"strings"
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
	api      string
	protocol protocol
}

// A protocol makes the Provider that speaks it to an endpoint.
type protocol func(*endpoint) Provider

func builtinProviders() []providerRow {
	common := chatDialect{}.protocol
	openAI := chatDialect{completionTokens: true}.protocol
	list := strings.Fields
	return []providerRow{
		{id: "anthropic", aliases: list("claude"), keys: list("ANTHROPIC_API_KEY"),
			api: "https://api.anthropic.com/v1", protocol: common},
		{id: "azure", aliases: list("azure-openai azure-ai foundry"), keyHeader: "Api-Key",
			keys: list("AZURE_FOUNDRY_API_KEY AZURE_API_KEY AZURE_OPENAI_API_KEY"),
			api:  "https://${AZURE_RESOURCE_NAME}.openai.azure.com/openai/v1", protocol: openAI},
		{id: "cerebras", keys: list("CEREBRAS_API_KEY"),
			api: "https://api.cerebras.ai/v1", protocol: common},
		{id: "cohere", keys: list("COHERE_API_KEY"),
			api: "https://api.cohere.ai/compatibility/v1", protocol: common},
		{id: "deepseek", keys: list("DEEPSEEK_API_KEY"),
			api: "https://api.deepseek.com/v1", protocol: common},
		{id: "google", aliases: list("gemini google-ai"), keys: list("GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY"),
			api: "https://generativelanguage.googleapis.com/v1beta/openai", protocol: common},
		{id: "groq", keys: list("GROQ_API_KEY"),
			api: "https://api.groq.com/openai/v1", protocol: common},
		{id: "mistral", keys: list("MISTRAL_API_KEY"),
			api: "https://api.mistral.ai/v1", protocol: chatDialect{noStreamOptions: true, shortCallIDs: true}.protocol},
		{id: "openai", keys: list("OPENAI_API_KEY"),
			api: "https://api.openai.com/v1", protocol: openAI},
		{id: "openrouter", aliases: list("open-router"), keys: list("OPENROUTER_API_KEY"),
			api: "https://openrouter.ai/api/v1", protocol: common},
		{id: "perplexity", keys: list("PERPLEXITY_API_KEY"),
			api: "https://api.perplexity.ai", protocol: common},
		{id: "togetherai", aliases: list("together together-ai"), keys: list("TOGETHER_AI_API_KEY TOGETHER_API_KEY"),
			api: "https://api.together.xyz/v1", protocol: common},
		{id: "xai", aliases: list("grok"), keys: list("XAI_API_KEY"),
			api: "https://api.x.ai/v1", protocol: common},
	}
}

// findProvider returns the row that name stands for. Any other name is a Chat
// Completions server that only config can describe.
func findProvider(name string) providerRow {
	lower := strings.ToLower(name)
	for _, row := range builtinProviders() {
		if row.id == lower || slices.Contains(row.aliases, lower) {
			return row
		}
	}
	return providerRow{id: name, protocol: chatDialect{}.protocol}
}

func builtinIDs() string {
	var ids []string
	for _, row := range builtinProviders() {
		ids = append(ids, row.id)
	}
	return strings.Join(ids, ", ")
}
