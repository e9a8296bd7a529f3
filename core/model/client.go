// Package model talks to language models.
//
// A [Client] takes a [Request] for a label such as "openai/gpt-5" and returns
// the whole [Reply], streaming it to the request's callbacks on the way:
//
//	client := model.NewClient(config.Providers)
//	reply, err := client.Complete(ctx, model.Request{Model: label, Messages: history})
//
// A provider is a row of data in providers.go that names a protocol. A protocol
// only translates messages. What all of them need is written once: retries in
// retry.go, hooks and timeouts in exchange.go, the end of a stream in reply.go,
// the meaning of failures in error.go, and ways round a refusal in
// concession.go. known.go joins the config with the catalogue.
package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"glrs/core/catalogue"
)

// A Client calls the models of every provider. It is safe for concurrent use.
type Client struct {
	configs map[string]ProviderConfig
	token   *commandToken
	http    *http.Client
	added   []Added

	catalogue *catalogue.Catalogue
	keys      Keys
	// trialKey stands in for any other, for one request.
	trialKey string
}

// NewClient returns a client for the built-in providers and the configured ones.
func NewClient(providers map[string]ProviderConfig) *Client {
	return &Client{configs: providers, token: &commandToken{}, http: &http.Client{CheckRedirect: stayWithProvider}}
}

// Info describes the model that label names, without contacting it.
func (c *Client) Info(label string) (Info, error) {
	t, err := c.resolve(label)
	return t.Info, err
}

// Complete gets the model's reply to req, retrying failures that may pass.
// A provider's failure is an [*Error].
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	t, err := c.trying(req.Key).resolve(req.Model)
	if err != nil {
		return Reply{}, err
	}
	req.Model = t.Label
	if t.Variants != nil && !slices.Contains(t.Variants, req.Variant) {
		req.Variant = ""
	}
	req.MaxTokens = cmp.Or(req.MaxTokens, t.options.MaxOutputTokens)
	if req.OnDelta == nil {
		req.OnDelta = func(Delta) {}
	}
	reply, err := t.streamWithRetries(ctx, req)
	if err != nil {
		return Reply{}, c.withNearNames(err, t)
	}
	reply.Message.Role, reply.Message.Model = Assistant, t.Label
	return reply, nil
}

// Redirected returns a client that takes api for the provider's address, as if config said so.
func (c *Client) Redirected(provider, api string) *Client {
	row, redirected := findProvider(provider), *c
	config := c.config(provider, row)
	config.API = api
	redirected.configs = map[string]ProviderConfig{row.id: config}
	for id, other := range c.configs {
		if findProvider(id).id != row.id {
			redirected.configs[id] = other
		}
	}
	return &redirected
}

// A target is a label resolved to all that a call needs.
type target struct {
	Info
	provider Provider
	metadata Metadata
	options  RequestOptions
	// alternates is as in the provider's row.
	alternates bool
}

func (c *Client) resolve(label string) (target, error) {
	name, modelID, _ := strings.Cut(strings.TrimSpace(label), "/")
	if name == "" || modelID == "" {
		return target{}, fmt.Errorf(`model %q must be written provider/id, such as "openai/gpt-5"`, label)
	}
	row := findProvider(name)
	added := c.find(name, row.id)
	if added.ID != "" {
		row = added.row()
	}
	config := c.config(name, row)
	own := config.Models[modelID]
	t := target{
		Info: Info{
			Label:    row.id + "/" + modelID,
			Provider: row.id,
			ModelID:  modelID,
			Missing:  []string{},
		},
		provider: added.Provider,
		options:  config.RequestOptions.with(own.RequestOptions),
	}
	c.describe(&t, added.Models[modelID], own.Metadata)
	t.OutputCap = t.options.MaxOutputTokens
	if t.provider != nil {
		return t, nil
	}
	to, err := newEndpoint(row, c.withKeys(row.id, config), modelID, c.http)
	if err != nil {
		return target{}, err
	}
	c.connect(&t, to, config, added.Headers)
	return t, nil
}

// config finds a provider's settings under its id or any of its other names.
func (c *Client) config(name string, row providerRow) ProviderConfig {
	for _, id := range append([]string{name, row.id}, row.aliases...) {
		if config, ok := c.configs[id]; ok {
			return config
		}
	}
	// A label is stored with the row's id, and must still lead to an address set under "OpenAI".
	for _, id := range slices.Sorted(maps.Keys(c.configs)) {
		if row.isNamed(id) {
			return c.configs[id]
		}
	}
	return ProviderConfig{}
}
