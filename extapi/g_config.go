package extapi

import (
	"reflect"

	"glrs/core/schema"
	"glrs/extapi/discover"
	"glrs/extapi/internal/arg"
)

func configMembers() group {
	return group{
		"config": method(func(c call) any {
			for name, settings := range c.host.Config().Extensions.Settings {
				if discover.Canonical(name) == c.Name {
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

// A setting is a top-level config key that an extension owns.
type setting struct {
	key    string
	schema *schema.Schema // nil if no file sets the key
	// written is the schema as the extension gave it.
	written arg.Value
	// harmless are the dotted paths that an untrusted project may set.
	harmless []string
}

func ownSetting(c call) any {
	owned := setting{key: c.arg(0, "key").Str(), written: c.arg(1, "schema").Object()}
	var options struct {
		Untrusted []string `json:"untrusted"`
	}
	c.arg(2, "options").DecodeIfGiven(&options)
	owned.harmless = options.Untrusted

	found := []fields{}
	for _, layer := range c.host.setup.Load().layers {
		if !layer.Sets(owned.key) {
			continue
		}
		var err error
		if owned.schema == nil {
			owned.schema, err = schema.Compile(owned.written.JSON())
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
