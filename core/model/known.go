package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"glrs/core/catalogue"
	"glrs/core/text"
)

// Knowing returns a client that also draws on a catalogue and on saved keys.
func (c *Client) Knowing(known *catalogue.Catalogue, keys Keys) *Client {
	knowing := *c
	knowing.catalogue, knowing.keys = known, keys
	return &knowing
}

// describe fills in what is known of t's model. The config wins over the
// extension that provides it, and that over the catalogue.
func (c *Client) describe(t *target, added, configured Metadata) {
	var m catalogue.Model
	if c.catalogue != nil {
		m, _ = c.catalogue.Find(t.Provider, t.ModelID)
	}
	known := Metadata{
		Context: m.Context, Output: m.Output, Variants: m.Efforts, Images: m.Images,
		InputCost: m.InputCost, OutputCost: m.OutputCost, CachedCost: m.CacheReadCost, CacheWriteCost: m.CacheWriteCost,
	}.with(added).with(configured)
	t.metadata, t.Variants, t.Context, t.Output = known, known.Variants, known.Context, known.Output
	t.InputCost, t.OutputCost, t.Images, t.Tools, t.Reasons = known.InputCost, known.OutputCost, known.Images, m.Tools, m.Reasons
	switch {
	case configured.Context > 0:
		t.ContextSource = "config"
	case added.Context > 0:
		t.ContextSource = "extension"
	case m.Context > 0:
		t.ContextSource = string(m.Source)
	}
}

// A ProviderInfo says how a provider would be reached.
type ProviderInfo struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	// API is empty if it has no address yet, or if an extension serves it.
	API string `json:"api,omitempty"`
	// Local says that API is on this machine.
	Local bool `json:"local"`
	// KeySource names where its key is read from, if it has one: a variable, a config key or "saved".
	KeySource string   `json:"keySource,omitempty"`
	Missing   []string `json:"missing"`

	// endpoint is nil where API is empty.
	endpoint *endpoint
}

// Providers describes the built-in, configured and added providers, in the order of their ids.
func (c *Client) Providers() (providers []ProviderInfo) {
	ids := builtinIDs()
	for _, added := range c.added {
		ids = append(ids, added.ID)
	}
	for _, id := range slices.AppendSeq(ids, maps.Keys(c.configs)) {
		providers = append(providers, c.Provider(id))
	}
	slices.SortFunc(providers, func(a, b ProviderInfo) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(providers, func(a, b ProviderInfo) bool { return a.ID == b.ID })
}

// Provider describes the provider that a name stands for.
func (c *Client) Provider(name string) ProviderInfo {
	row := findProvider(name)
	if added := c.find(name, row.id); added.ID != "" {
		return ProviderInfo{ID: added.ID, Missing: []string{}}
	}
	p := ProviderInfo{ID: row.id, Aliases: row.aliases, Missing: []string{"providers." + row.id + ".api"}}
	if to, err := newEndpoint(row, c.withKeys(row.id, c.config(name, row)), "", c.http); err == nil {
		var t target
		c.connect(&t, to, ProviderConfig{}, nil)
		host := strings.ToLower(to.base.Hostname())
		p.API, p.Missing, p.endpoint = to.address(), t.Missing, to
		p.Local = host == "localhost" || net.ParseIP(host).IsLoopback() || net.ParseIP(host).IsUnspecified()
		if to.hasKey {
			p.KeySource = strings.Replace(to.keySource, savedSource, "saved", 1)
		}
	}
	return p
}

// List describes the models of a provider that are known by name, with a good one to start on first.
func (c *Client) List(provider string) (known []Info) {
	row := findProvider(provider)
	ids := slices.Sorted(maps.Keys(c.config(provider, row).Models))
	if added := c.find(provider, row.id); len(added.Models) > 0 {
		ids = append(ids, slices.Sorted(maps.Keys(added.Models))...)
	} else if c.catalogue != nil {
		ids = append(ids, c.catalogue.Models(row.id)...)
	}
	// The saved key is read once, not for each model.
	keyed, seen := c.trying(cmp.Or(c.trialKey, c.keys.get(row.id))), map[string]bool{}
	keyed.keys = ""
	for _, id := range ids {
		if info, err := keyed.Info(provider + "/" + id); err == nil && !seen[id] {
			known, seen[id] = append(known, info), true
		}
	}
	return known
}

// Discover asks a provider's server what it runs, if it is on this machine or
// is ready for use and unknown to the catalogue. With only, that one model is what matters.
func (c *Client) Discover(ctx context.Context, p ProviderInfo, only string) error {
	if c.catalogue == nil || p.endpoint == nil || !p.Local && (len(p.Missing) > 0 || c.catalogue.Covers(p.ID)) {
		return nil
	}
	at := catalogue.Endpoint{Base: p.endpoint.base, Header: p.endpoint.header, HTTP: c.http, Ollama: p.endpoint.row.protocol == Ollama}
	if err := c.catalogue.Ask(ctx, p.ID, at, only); err != nil {
		advice := "Check that the server is up"
		if start := p.endpoint.row.start; start != "" {
			advice += " (`" + start + "`)"
		}
		return fmt.Errorf("%s gave no list of models at %s: %s. %s and that providers.%[1]s.api is right", p.ID, p.API, err.Error(), advice)
	}
	return nil
}

// Near returns the labels that are most like one that names no known model.
// It has none for a model that is known.
func (c *Client) Near(label string) (near []string) {
	t, err := c.resolve(label)
	if err != nil || c.catalogue == nil {
		return nil
	}
	if _, known := c.catalogue.Find(t.Provider, t.ModelID); known {
		return nil
	}
	var ids []string
	for _, info := range c.List(t.Provider) {
		if ids = append(ids, info.ModelID); info.ModelID == t.ModelID {
			return nil
		}
	}
	for _, id := range text.Nearest(t.ModelID, ids, 3) {
		near = append(near, t.Provider+"/"+id)
	}
	return near
}

// withNearNames adds them to a refusal that a slip in the model's name would explain.
func (c *Client) withNearNames(err error, t target) error {
	failure, ok := err.(*Error) //nolint:errorlint // a wrapped one has its message already
	if !ok || failure.Class != Fatal || !strings.Contains(strings.ToLower(failure.Message), "model") {
		return err
	}
	if near := c.Near(t.Label); near != nil {
		failure.Message = fmt.Sprintf("%s. Did you mean %s? `glrs models --provider %s` lists them all",
			strings.TrimSuffix(failure.Message, "."), strings.Join(near, " or "), t.Provider)
	}
	return failure
}
