// Package catalogue knows the windows, prices and abilities of models.
//
// It has three sources, and the first to know a model wins: the server that
// runs it ([Catalogue.Ask]), a copy of models.dev in the cache
// ([Catalogue.Refresh]), and a list that is built in.
//
//	known := catalogue.Open(catalogue.Options{Dir: cache})
//	model, ok := known.Find("openai", "gpt-5")
//
// Find and Models never use the network. No source gives an address or a key's
// name, so none can change where a request goes.
package catalogue

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./internal/backstopgen

//go:embed backstop/*.jsonl
var backstop embed.FS

// A Source is where a fact came from.
type Source string

// The sources, in the order in which they are believed.
const (
	Server    Source = "server"
	ModelsDev Source = "models.dev"
	BuiltIn   Source = "built-in"
)

// A Model is what is known of one. Zero and nil mean unknown. Sizes are tokens,
// and costs are dollars per million tokens.
type Model struct {
	ID             string  `json:"id"`
	Context        int     `json:"context,omitzero"`
	Output         int     `json:"output,omitzero"`
	InputCost      float64 `json:"in,omitzero"`
	OutputCost     float64 `json:"out,omitzero"`
	CacheReadCost  float64 `json:"read,omitzero"`
	CacheWriteCost float64 `json:"write,omitzero"`
	// Efforts are the levels of reasoning. They are empty, and not nil, if it does none.
	Efforts []string `json:"efforts,omitzero"`
	Reasons *bool    `json:"reasons,omitzero"`
	Images  *bool    `json:"images,omitzero"`
	Tools   *bool    `json:"tools,omitzero"`
	// Unlisted models, such as retired ones, can only be found by name.
	Unlisted bool `json:"unlisted,omitzero"`
	// Source is that of Context.
	Source Source `json:"-"`
}

// Options set a catalogue up.
type Options struct {
	// Dir holds the copy of models.dev.
	Dir string
	// URL replaces the address of models.dev.
	URL string
	// Offline keeps the catalogue from contacting anything.
	Offline bool
	// Multipliers scale prices, written as "provider=1.5,other=2".
	Multipliers string
}

// A Catalogue is safe for concurrent use.
type Catalogue struct {
	options     Options
	multipliers map[string]float64
	refreshing  sync.Mutex

	mu       sync.Mutex
	shelves  map[string][]*shelf // by provider, best first
	served   map[string]listing
	problems []error
}

// Open reads nothing until it is asked for a provider.
func Open(options Options) *Catalogue {
	c := &Catalogue{options: options, multipliers: map[string]float64{}, shelves: map[string][]*shelf{}, served: map[string]listing{}}
	for entry := range strings.SplitSeq(options.Multipliers, ",") {
		provider, number, _ := strings.Cut(entry, "=")
		if factor, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && factor >= 0 && !math.IsInf(factor, 0) {
			c.multipliers[strings.ToLower(strings.TrimSpace(provider))] = factor
		} else if strings.TrimSpace(entry) != "" {
			c.problems = append(c.problems, fmt.Errorf("GLRS_PRICE_MULTIPLIERS: %q is ignored; write it as provider=1.5", entry))
		}
	}
	return c
}

// Problems returns, once each, the faults that the catalogue has worked around.
func (c *Catalogue) Problems() (problems []error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	problems, c.problems = c.problems, nil
	return problems
}

// Find returns what is known of a provider's model.
func (c *Catalogue) Find(provider, id string) (m Model, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.shelvesOf(provider) {
		if m, ok = s.find(id); ok {
			break
		}
	}
	if own, served := c.served[provider].find(id); served {
		m.ID, m.Images, m.Tools, ok = id, cmp.Or(own.Images, m.Images), cmp.Or(own.Tools, m.Tools), true
		if m.Reasons = cmp.Or(own.Reasons, m.Reasons); own.Context > 0 {
			m.Context, m.Source = own.Context, Server
		}
	}
	if factor, scaled := c.multipliers[strings.ToLower(provider)]; scaled {
		for _, cost := range []*float64{&m.InputCost, &m.OutputCost, &m.CacheReadCost, &m.CacheWriteCost} {
			*cost *= factor
		}
	}
	return m, ok
}

// Models returns the ids of a provider's models, with a good one to start on first.
func (c *Catalogue) Models(provider string) (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	models, shelves := c.served[provider].models, c.shelvesOf(provider)
	if len(models) == 0 && len(shelves) > 0 {
		models = shelves[0].all()
	}
	for _, m := range models {
		if !m.Unlisted {
			ids = append(ids, m.ID)
		}
	}
	// Only the built-in list recommends a model, by putting it first.
	if len(shelves) > 1 {
		if at := slices.Index(ids, shelves[1].all()[0].ID); at > 0 {
			ids = slices.Concat(ids[at:at+1], ids[:at], ids[at+1:])
		}
	}
	return ids
}

// Covers reports whether models.dev or the built-in list has the provider.
func (c *Catalogue) Covers(provider string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.shelvesOf(provider)) > 0
}

func (c *Catalogue) shelvesOf(provider string) []*shelf {
	shelves, read := c.shelves[provider]
	name, ok := fileOf(provider)
	if read || !ok {
		return shelves
	}
	path := filepath.Join(c.options.Dir, name)
	if data, err := os.ReadFile(path); err == nil && intact(data) {
		shelves = append(shelves, newShelf(data, ModelsDev))
	} else if err == nil {
		c.discard(path)
	}
	if data, err := backstop.ReadFile("backstop/" + name); err == nil {
		shelves = append(shelves, newShelf(data, BuiltIn))
	}
	c.shelves[provider] = shelves
	return shelves
}

// discard drops a damaged file, and makes a refresh due.
func (c *Catalogue) discard(path string) {
	_, _ = os.Remove(path), os.Remove(c.stamp()) // a file that stays is only reported again
	c.problems = append(c.problems, fmt.Errorf(
		"%s was damaged, so the built-in list of models stands in; `glrs models --refresh` fetches it again", path))
}

// fileOf names a provider's file, if its id is fit for that. Local servers have
// none: models.dev gives the windows that their models could have, not those that they do.
// Nor has Perplexity, for which it lists the models of another API.
func fileOf(provider string) (name string, ok bool) {
	id := strings.ToLower(provider)
	return id + ".jsonl", !slices.Contains([]string{"", "lmstudio", "ollama", "perplexity"}, id) &&
		strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
