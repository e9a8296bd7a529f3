// Package config finds glrs's folders and reads its settings.
//
// [Read] gives the config files as [Layers]. A project's layer starts out
// untrusted, and sets only harmless keys until the caller marks it Trusted.
// [Layers.Merge] then gives the [Config] in force. Files are JSON with comments
// and trailing commas; schema.json describes the keys. Every fault is an
// [*Error] that names the file and the line. [Edit] changes keys in a file.
package config

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"glrs/core/model"
	"glrs/core/schema"
)

// Schema is the JSON Schema of the keys that glrs itself reads. It is compiled at every
// start, which takes far less for draft 7 than for later ones.
//
//go:embed schema.json
var Schema []byte

var builtinSchema = sync.OnceValue(func() *schema.Schema {
	s, err := schema.Compile(Schema)
	if err != nil {
		panic(err)
	}
	return s
})

// Harmless are the built-in keys that an untrusted project may set, as dotted paths.
var Harmless = []string{"$schema", "tools.disable", "tui", "useMouse"}

// Settings are the keys that any extension may read.
type Settings struct {
	ToolTimeoutMs        float64  `json:"toolTimeoutMs,omitempty"`
	ReasoningDisplay     any      `json:"reasoningDisplay,omitempty"`
	SteeringMode         string   `json:"steeringMode,omitempty"`
	FollowUpMode         string   `json:"followUpMode,omitempty"`
	AgentConfigAllowlist []string `json:"agentConfigAllowlist,omitempty"`
}

// Config is what the layers and the environment add up to.
type Config struct {
	Settings
	Model      string                          `json:"model,omitempty"`
	Variant    string                          `json:"variant,omitempty"`
	Providers  map[string]model.ProviderConfig `json:"providers,omitempty"`
	TUI        *bool                           `json:"tui,omitempty"`
	UseMouse   *bool                           `json:"useMouse,omitempty"`
	Extensions struct {
		Load      []Load                     `json:"-"`
		Disable   []string                   `json:"disable,omitempty"`
		Settings  map[string]json.RawMessage `json:"settings,omitempty"`
		TimeoutMs float64                    `json:"timeoutMs,omitempty"`
	} `json:"extensions"`
	Tools struct {
		Disable []string `json:"disable,omitempty"`
	} `json:"tools"`
}

// A Load is an entry of extensions.load, with the file that it stands in.
type Load struct {
	Entry string
	From  *Layer
}

// Layers are config files. A later one wins over an earlier one.
type Layers []*Layer

// Read reads the user's config and the project's.
func Read(places Places) (layers Layers, err error) {
	for _, at := range []struct {
		file  string
		scope Scope
	}{
		{filepath.Join(places.Config, "config.json"), User},
		{filepath.Join(places.Root, ".glrs", "config.json"), Project},
		{filepath.Join(places.Root, ".glrs", "config.local.json"), Local},
	} {
		layer, err := readLayer(at.file, at.scope)
		if err != nil {
			return nil, err
		}
		if layer != nil {
			layers = append(layers, layer)
		}
	}
	return layers, nil
}

// Merge returns the config in force. Objects merge key by key and null deletes;
// the lists of what to load and to disable add up.
func (layers Layers) Merge() (*Config, error) {
	var c Config
	var extensionsOff, toolsOff []string
	for _, layer := range layers {
		values, _ := layer.Values(Harmless)
		for _, entry := range listAt(values, "extensions", "load") {
			c.Extensions.Load = append(c.Extensions.Load, Load{entry, layer})
		}
		extensionsOff = append(extensionsOff, listAt(values, "extensions", "disable")...)
		toolsOff = append(toolsOff, listAt(values, "tools", "disable")...)
	}
	data, err := json.Marshal(layers.Values(Harmless))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		return nil, &Error{fmt.Errorf("config: %w", err)}
	}
	c.Extensions.Disable, c.Tools.Disable = extensionsOff, toolsOff

	c.Model, c.Variant = cmp.Or(Env("MODEL"), c.Model), cmp.Or(Env("VARIANT"), c.Variant)
	if ms := Env("TOOL_TIMEOUT_MS"); ms != "" {
		if c.ToolTimeoutMs, err = strconv.ParseFloat(ms, 64); err != nil || !(c.ToolTimeoutMs > 0) {
			return nil, &Error{fmt.Errorf("GLRS_TOOL_TIMEOUT_MS must be a positive number (it is %q)", ms)}
		}
	}
	return &c, nil
}

// Values returns every key in force, the ones that extensions own too. An
// untrusted layer sets only the dotted paths in harmless.
func (layers Layers) Values(harmless []string) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		values, _ := layer.Values(harmless)
		merged = patch(merged, values)
	}
	return merged
}

// Written returns all that the file says, trusted or not.
func (l *Layer) Written() map[string]any { return l.values }

// Env returns the variable GLRS_name, or else GLORIOUS_name.
func Env(name string) string {
	return cmp.Or(os.Getenv("GLRS_"+name), os.Getenv("GLORIOUS_"+name))
}

// Values returns what the layer sets. An untrusted one sets only the dotted
// paths in harmless, and the paths of the rest come back as withheld.
func (l *Layer) Values(harmless []string) (values map[string]any, withheld []string) {
	values = maps.Clone(l.values)
	for key, inner := range map[string]string{"extensions": "load", "tools": "disable"} {
		if list, ok := values[key].([]any); ok {
			values[key] = map[string]any{inner: list}
		}
	}
	if l.Trusted {
		return values, nil
	}
	return pick(values, "", harmless)
}

func pick(values map[string]any, prefix string, harmless []string) (kept map[string]any, withheld []string) {
	kept = map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := prefix + key
		inner, isObject := values[key].(map[string]any)
		switch {
		case strings.Contains(key, "."):
			withheld = append(withheld, path)
		case slices.Contains(harmless, path):
			kept[key] = values[key]
		case isObject && slices.ContainsFunc(harmless, func(h string) bool { return strings.HasPrefix(h, path+".") }):
			part, more := pick(inner, path+".", harmless)
			kept[key], withheld = part, append(withheld, more...)
		default:
			withheld = append(withheld, path)
		}
	}
	return kept, withheld
}

// patch lays changes over base as a JSON Merge Patch does, and changes neither.
func patch(base, changes map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, change := range changes {
		switch change := change.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			under, _ := merged[key].(map[string]any)
			merged[key] = patch(under, change)
		default:
			merged[key] = change
		}
	}
	return merged
}

func listAt(values map[string]any, key, inner string) (list []string) {
	object, _ := values[key].(map[string]any)
	items, _ := object[inner].([]any)
	for _, item := range items {
		list = append(list, fmt.Sprint(item))
	}
	return list
}
