package extapi

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"glrs/core/config"
	"glrs/core/model"
	"glrs/core/schema"
)

func configMembers() group {
	return group{
		"config": method(func(c call) any {
			for name, settings := range c.host.Config().Extensions.Settings {
				if canonical(name) == c.name {
					return settings
				}
			}
			return nil
		}),
		"settings":    method(func(c call) any { return c.host.Config().Settings }),
		"setting":     method(ownSetting),
		"configFiles": method(configFiles),
	}
}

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

// A setting is a top-level config key that an extension owns.
type setting struct {
	key    string
	schema *schema.Schema // nil if no file sets the key
	// written is the schema as the extension gave it.
	written arg
	// harmless are the dotted paths that an untrusted project may set.
	harmless []string
}

func ownSetting(c call) any {
	owned := setting{key: c.arg(0, "key").str(), written: c.arg(1, "schema").object()}
	var options struct {
		Untrusted []string `json:"untrusted"`
	}
	c.arg(2, "options").decodeIfGiven(&options)
	owned.harmless = options.Untrusted

	found := []fields{}
	for _, layer := range c.host.setup.Load().layers {
		if !layer.Sets(owned.key) {
			continue
		}
		var err error
		if owned.schema == nil {
			owned.schema, err = schema.Compile(owned.written.json())
			c.check(err)
		}
		if err = layer.Check(owned.key, owned.schema); err != nil {
			c.suite.refuse(err)
			c.check(err)
		}
		if values, _ := layer.Values(owned.harmless); values[owned.key] != nil {
			found = append(found, fields{"file": layer.File, "scope": layer.Scope, "value": values[owned.key]})
		}
	}
	c.suite.settings.add(c.extension, owned)
	return found
}

// ConfigSchema returns the JSON Schema of a config file, with the keys that extensions own.
func (h *Host) ConfigSchema(ctx context.Context) (map[string]any, error) {
	owned := map[string]map[string]any{}
	for _, one := range h.suite().settings.all() {
		var part map[string]any
		read := func() (goja.Value, error) { return one.value.written.Value, nil }
		err := one.ext.scope.Call(ctx, read, func(goja.Value) error {
			one.value.written.decode(&part)
			_, err := schema.Compile(one.value.written.json())
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("the schema that extension %s gives %q: %w", one.ext.name, one.value.key, err)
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

func configFiles(c call) any {
	now, files := c.host.setup.Load(), []fields{}
	for _, layer := range now.layers {
		files = append(files, fields{"file": layer.File, "trusted": layer.Trusted, "values": layer.Written()})
	}
	// The environment, and the lists that add up, are only in the Config.
	values := now.layers.Values(c.suite.harmless())
	for key, value := range (fields{"model": now.config.Model, "variant": now.config.Variant, "toolTimeoutMs": now.config.ToolTimeoutMs}) {
		if !reflect.ValueOf(value).IsZero() {
			values[key] = value
		}
	}
	for key, off := range map[string][]string{"extensions": now.config.Extensions.Disable, "tools": now.config.Tools.Disable} {
		if section, ok := values[key].(fields); ok && len(off) > 0 {
			section["disable"] = off
		}
	}
	return fields{"values": values, "files": files}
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
