package extapi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"glrs/core/config"
	"glrs/core/model"
	"glrs/core/schema"
)

// setup is the config in force, and what is built from it.
type setup struct {
	layers config.Layers
	config *config.Config
	models *model.Client
}

// Config returns the config in force.
func (h *Host) Config() *config.Config { return h.setup.Load().config }

// configure puts the config files in force as they are now.
func (h *Host) configure() error {
	fresh, err := h.readSetup()
	if err == nil {
		h.setup.Store(fresh)
	}
	return err
}

func (h *Host) readSetup() (*setup, error) {
	layers, err := config.Read(h.Places)
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		layer.Trusted = layer.Trusted || h.trust.Trusts(layer.File, layer.Digest)
	}
	merged, err := layers.Merge()
	if err != nil {
		return nil, err
	}
	return &setup{layers, merged, model.NewClient(merged.Providers).Knowing(h.known, h.keys())}, nil
}

// ConfigSchema returns the JSON Schema of a config file, with the keys that extensions own.
func (h *Host) ConfigSchema(ctx context.Context) (map[string]any, error) {
	owned := map[string]map[string]any{}
	for _, one := range h.suite().settings.all() {
		var part map[string]any
		read := func() (goja.Value, error) { return one.value.written.Value, nil }
		err := one.ext.scope.Call(ctx, read, func(goja.Value) error {
			one.value.written.Decode(&part)
			_, err := schema.Compile(one.value.written.JSON())
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("the schema that extension %s gives %q: %w", one.ext.Name, one.value.key, err)
		}
		owned[one.value.key] = part
	}
	return config.SchemaWith(owned)
}

// harmless lists what an untrusted project may set.
func (s *suite) harmless() []string {
	harmless := slices.Clone(config.Harmless)
	for _, one := range s.settings.all() {
		harmless = append(harmless, one.value.harmless...)
	}
	return harmless
}

// reviewConfig warns of misspelt keys, and returns the keys that are withheld
// from each untrusted file. It needs the extensions loaded, as they own keys too.
func (s *suite) reviewConfig() map[*config.Layer][]string {
	harmless, owned := s.harmless(), map[string]*schema.Schema{}
	for _, one := range s.settings.all() {
		owned[one.value.key] = one.value.schema
	}
	withheld := map[*config.Layer][]string{}
	for _, layer := range s.host.setup.Load().layers {
		for _, misspelt := range layer.Misspelt(owned) {
			s.host.warn(misspelt)
		}
		_, withheld[layer] = layer.Values(harmless)
	}
	maps.DeleteFunc(withheld, func(_ *config.Layer, keys []string) bool { return len(keys) == 0 })
	return withheld
}
