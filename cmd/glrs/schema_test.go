package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glrs/core/schema"
)

// TestSchema holds what `glrs schema` prints to configs, as an editor would.
func TestSchema(t *testing.T) {
	params := scriptParams()
	params.Dir, params.Files = "", []string{"testdata/schema.txtar"}
	// fits JSON: checks a config against the schema in schema.json.
	params.Cmds["fits"] = func(ts *testscript.TestScript, neg bool, args []string) {
		compiled, err := schema.Compile([]byte(ts.ReadFile("schema.json")))
		ts.Check(err)
		var config any
		ts.Check(json.Unmarshal([]byte(args[0]), &config))
		if err := compiled.Check(config); (err != nil) != neg {
			ts.Fatalf("the check gave %v", err)
		}
	}
	// described: checks that each key of the schema on stdout has a description.
	params.Cmds["described"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		var whole map[string]any
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &whole))
		if bare := undescribed("", whole); bare != nil {
			ts.Fatalf("no description: %s", strings.Join(bare, ", "))
		}
	}
	testscript.Run(t, params)
}

func undescribed(path string, part map[string]any) (bare []string) {
	for _, keyword := range []string{"properties", "definitions", "$defs"} {
		named, _ := part[keyword].(map[string]any)
		for key, inner := range named {
			inner := inner.(map[string]any)
			if keyword == "properties" && inner["description"] == nil {
				bare = append(bare, path+"/"+key)
			}
			bare = append(bare, undescribed(path+"/"+key, inner)...)
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := part[keyword].(map[string]any); ok {
			bare = append(bare, undescribed(path+"/*", inner)...)
		}
	}
	return bare
}
