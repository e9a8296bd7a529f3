package config

import (
	"encoding/json"
	"net/url"
	"strings"
)

// SchemaWith returns the JSON Schema of a whole config file, for editors: glrs's
// own keys, and those in owned, each of which has a schema that stands alone.
func SchemaWith(owned map[string]map[string]any) (whole map[string]any, err error) {
	if err := json.Unmarshal(Schema, &whole); err != nil {
		return nil, err
	}
	// Extensions write this draft, in which glrs's own keys mean the same.
	whole["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	// VS Code reads these two.
	whole["allowComments"], whole["allowTrailingCommas"] = true, true
	properties := whole["properties"].(map[string]any)
	for key, part := range owned {
		if properties[key] != nil {
			continue
		}
		if part["$id"] == nil {
			delete(part, "$schema")
			moveRefs(part, "#/properties/"+url.PathEscape(strings.NewReplacer("~", "~0", "/", "~1").Replace(key)))
		}
		properties[key] = part
	}
	return whole, nil
}

// moveRefs makes the references of a schema to its own parts hold once it stands at root.
func moveRefs(part any, root string) {
	switch part := part.(type) {
	case []any:
		for _, item := range part {
			moveRefs(item, root)
		}
	case map[string]any:
		if ref, _ := part["$ref"].(string); ref == "#" || strings.HasPrefix(ref, "#/") {
			part["$ref"] = root + ref[1:]
		}
		for _, inner := range part {
			moveRefs(inner, root)
		}
	}
}
