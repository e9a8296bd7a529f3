package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"time"
)

// ProviderConfig is the value of `providers.<id>` in config.
type ProviderConfig struct {
	// API is the base URL, with its version segment.
	API            string         `json:"api,omitempty"`
	FactoryOptions FactoryOptions `json:"factoryOptions,omitzero"`
	// Protocol replaces the provider's own, which for an unknown id is [Chat].
	Protocol string `json:"protocol,omitempty"`
	// NumCtx is the context size that Ollama loads a model with.
	NumCtx int `json:"numCtx,omitempty"`
	// IdleTimeoutMs is how long the provider may stay silent. Zero means ten minutes.
	IdleTimeoutMs   int                    `json:"idleTimeoutMs,omitempty"`
	RequestOptions  RequestOptions         `json:"requestOptions,omitzero"`
	ProviderOptions ProviderOptions        `json:"providerOptions,omitempty"`
	Models          map[string]ModelConfig `json:"models,omitempty"`

	keys otherKeys
}

// IdleTimeout is how long the provider may stay silent.
func (c ProviderConfig) IdleTimeout() time.Duration {
	return cmp.Or(time.Duration(c.IdleTimeoutMs)*time.Millisecond, defaultIdleTimeout)
}

// For returns the options of one model, laid over the provider's.
func (c ProviderConfig) For(modelID string) (RequestOptions, ProviderOptions) {
	own, merged := c.Models[modelID], ProviderOptions{}
	for _, options := range []ProviderOptions{c.ProviderOptions, own.ProviderOptions} {
		for namespace, fields := range options {
			if merged[namespace] == nil {
				merged[namespace] = map[string]json.RawMessage{}
			}
			maps.Copy(merged[namespace], fields)
		}
	}
	return c.RequestOptions.with(own.RequestOptions), merged
}

// FactoryOptions say how to reach a provider.
type FactoryOptions struct {
	APIKey string `json:"apiKey,omitempty"`
	// BaseURL wins over [ProviderConfig.API].
	BaseURL string            `json:"baseURL,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// All has every option, for a provider that an extension adds.
	All map[string]any `json:"-"`
}

// UnmarshalJSON fills All beside the other fields.
func (o *FactoryOptions) UnmarshalJSON(data []byte) error {
	type plain FactoryOptions
	return errors.Join(json.Unmarshal(data, (*plain)(o)), json.Unmarshal(data, &o.All))
}

// ModelConfig is the value of `providers.<id>.models.<id>`. Its options win over the provider's.
type ModelConfig struct {
	Protocol string `json:"protocol,omitempty"`
	// ModelType names the protocol of a deployment on Azure: responses, chat or deepseek.
	ModelType       string          `json:"modelType,omitempty"`
	Metadata        Metadata        `json:"metadata,omitzero"`
	RequestOptions  RequestOptions  `json:"requestOptions,omitzero"`
	ProviderOptions ProviderOptions `json:"providerOptions,omitempty"`
}

// Metadata is what is known of a model. Costs are dollars per million tokens.
type Metadata struct {
	Name       string  `json:"name,omitempty"`
	Context    int     `json:"context,omitempty"`
	InputCost  float64 `json:"inputCost,omitempty"`
	OutputCost float64 `json:"outputCost,omitempty"`
	// CachedCost prices input read from the provider's cache. Zero means InputCost.
	CachedCost float64 `json:"cachedCost,omitempty"`
	// CacheWriteCost prices input written to that cache. Zero means a quarter over InputCost.
	CacheWriteCost float64 `json:"cacheWriteCost,omitempty"`
	// Output is the longest reply in tokens.
	Output int `json:"output,omitempty"`
	// Variants are the reasoning efforts, weakest first. Nil means unknown, and empty none.
	Variants []string `json:"variants,omitempty"`
	// Images says whether the model takes them. Nil means unknown.
	Images *bool `json:"images,omitempty"`
}

func (m Metadata) with(over Metadata) Metadata {
	if over.Variants != nil {
		m.Variants = over.Variants
	}
	m.Name, m.Context = cmp.Or(over.Name, m.Name), cmp.Or(over.Context, m.Context)
	m.InputCost, m.OutputCost = cmp.Or(over.InputCost, m.InputCost), cmp.Or(over.OutputCost, m.OutputCost)
	m.CachedCost, m.CacheWriteCost = cmp.Or(over.CachedCost, m.CachedCost), cmp.Or(over.CacheWriteCost, m.CacheWriteCost)
	m.Output, m.Images = cmp.Or(over.Output, m.Output), cmp.Or(over.Images, m.Images)
	return m
}

// RequestOptions tune a call, under names that are the same for every protocol.
type RequestOptions struct {
	MaxOutputTokens  int               `json:"maxOutputTokens,omitempty"`
	MaxRetries       *int              `json:"maxRetries,omitempty"`
	Temperature      *float64          `json:"temperature,omitempty"`
	TopP             *float64          `json:"topP,omitempty"`
	TopK             *int              `json:"topK,omitempty"`
	PresencePenalty  *float64          `json:"presencePenalty,omitempty"`
	FrequencyPenalty *float64          `json:"frequencyPenalty,omitempty"`
	Seed             *int              `json:"seed,omitempty"`
	StopSequences    *[]string         `json:"stopSequences,omitempty"`
	Headers          map[string]string `json:"headers,omitempty"`
}

// ProviderOptions are further fields for the request's body, by namespace. Null removes a field.
type ProviderOptions map[string]map[string]json.RawMessage

func (o RequestOptions) with(over RequestOptions) RequestOptions {
	headers := map[string]string{}
	maps.Copy(headers, o.Headers)
	maps.Copy(headers, over.Headers)
	return RequestOptions{
		MaxOutputTokens:  cmp.Or(over.MaxOutputTokens, o.MaxOutputTokens),
		MaxRetries:       cmp.Or(over.MaxRetries, o.MaxRetries),
		Temperature:      cmp.Or(over.Temperature, o.Temperature),
		TopP:             cmp.Or(over.TopP, o.TopP),
		TopK:             cmp.Or(over.TopK, o.TopK),
		PresencePenalty:  cmp.Or(over.PresencePenalty, o.PresencePenalty),
		FrequencyPenalty: cmp.Or(over.FrequencyPenalty, o.FrequencyPenalty),
		Seed:             cmp.Or(over.Seed, o.Seed),
		StopSequences:    cmp.Or(over.StopSequences, o.StopSequences),
		Headers:          headers,
	}
}
