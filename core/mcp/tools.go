package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core/schema"
)

// The limits of one server's list.
const (
	maxTools       = 2000
	maxSchemaBytes = 256 << 10
	// maxSchemaDepth counts objects and lists. The time to compile a schema grows with the cube of it.
	maxSchemaDepth = 64
)

// A Tool is one that a server offers.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Input is the tool's schema in a form that providers take. Without one, Problem says why.
	Input   json.RawMessage `json:"input,omitempty"`
	Problem string          `json:"problem,omitempty"`
	// Hints are as the server declares them.
	Hints *sdk.ToolAnnotations `json:"hints,omitempty"`
}

func listTools(ctx context.Context, session *sdk.ClientSession) ([]Tool, error) {
	tools := []Tool{}
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return tools, nil
	}
	ctx, cancel := patience(ctx)
	defer cancel()
	for listed, err := range withoutNulls(session.Tools(ctx, nil)) {
		if err != nil {
			return nil, err
		}
		if len(tools) == maxTools {
			return nil, fmt.Errorf("it has more than %d", maxTools)
		}
		tool := Tool{Name: listed.Name, Description: cmp.Or(listed.Description, listed.Title), Hints: listed.Annotations}
		if tool.Input, err = usable(listed.InputSchema); err != nil {
			tool.Problem = err.Error()
		}
		tools = append(tools, tool)
	}
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b Tool) bool { return a.Name == b.Name }), nil
}

type object = map[string]any

// usable repairs an input schema, since a provider refuses the whole request
// over one bad tool. A repair only loosens: the server still checks its input.
func usable(input any) (json.RawMessage, error) {
	// The SDK keeps the original, so the repairs are made to a copy.
	source, err := json.Marshal(input)
	if len(source) > maxSchemaBytes {
		return nil, fmt.Errorf("its input schema is over %d KiB", maxSchemaBytes>>10)
	}
	root := object{}
	if err != nil || input != nil && json.Unmarshal(source, &root) != nil {
		return nil, errors.New("its input schema is not an object")
	}
	if depthOf(root) > maxSchemaDepth {
		return nil, fmt.Errorf("its input schema is nested more than %d deep", maxSchemaDepth)
	}
	repair(root)
	if kind, ok := root["type"].(string); ok && kind != "object" {
		return nil, fmt.Errorf("its input is of type %q, and must be an object", kind)
	}
	flatten(root)
	repaired, err := json.Marshal(root)
	if err == nil {
		_, err = schema.Compile(repaired)
	}
	if err != nil {
		return nil, err
	}
	return repaired, nil
}

func depthOf(value any) (depth int) {
	items, _ := value.([]any)
	named, _ := value.(object)
	for _, inner := range slices.AppendSeq(slices.Clip(items), maps.Values(named)) {
		depth = max(depth, 1+depthOf(inner))
	}
	return depth
}

// flatten makes the root a plain object, which is all that providers take
// there. It gains the properties of the schemas that it was made of.
func flatten(root object) {
	properties := object{}
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		parts, _ := root[keyword].([]any)
		if keyword == "$ref" && root[keyword] != nil {
			parts = []any{root}
		}
		for _, part := range parts {
			named, _ := resolve(root, part)["properties"].(object)
			for name, property := range named {
				if other, taken := properties[name]; taken {
					property = object{"anyOf": []any{other, property}}
				}
				properties[name] = property
			}
			delete(root, "additionalProperties")
		}
		delete(root, keyword)
	}
	own, _ := root["properties"].(object)
	maps.Copy(properties, own)
	root["type"], root["properties"] = "object", properties
	delete(root, "not")
	delete(root, "enum")
}

// resolve returns a schema or, if it is a reference into root, the one that it refers to.
func resolve(root object, part any) object {
	found, _ := part.(object)
	if path, ok := found["$ref"].(string); ok {
		found = root
		for _, step := range strings.Split(path, "/")[1:] {
			found, _ = found[step].(object)
		}
	}
	return found
}

// repair rewrites, in a schema or a list of them, what older drafts and careless servers write.
func repair(value any) {
	if list, ok := value.([]any); ok {
		for _, one := range list {
			repair(one)
		}
	}
	node, ok := value.(object)
	if !ok {
		return
	}
	maps.DeleteFunc(node, unusable)
	if tuple, ok := node["items"].([]any); ok {
		if node["items"] = (object{}); len(tuple) > 0 {
			node["prefixItems"] = tuple
		}
	}
	kinds, _ := node["type"].([]any)
	if node["items"] == nil && (node["type"] == "array" || slices.Contains(kinds, "array")) {
		node["items"] = object{}
	}
	for keyword, child := range node {
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions":
			named, _ := child.(object)
			for _, one := range named {
				repair(one)
			}
		case "items", "prefixItems", "additionalProperties", "propertyNames", "contains",
			"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			repair(child)
		}
	}
}

// unusable reports whether a keyword is better left out.
func unusable(keyword string, value any) bool {
	switch keyword {
	case "$schema", "$id":
		return true
	case "default", "const":
		return false
	case "required", "exclusiveMinimum", "exclusiveMaximum":
		if _, isSwitch := value.(bool); isSwitch {
			return true
		}
	case "pattern":
		if _, err := regexp.Compile(fmt.Sprint(value)); err != nil {
			return true
		}
	}
	return value == nil
}
