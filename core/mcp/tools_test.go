package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

func TestSchemasAreRepaired(t *testing.T) {
	const root = `{"properties":{"a":%},"type":"object"}`
	property := func(schema string) string { return strings.Replace(root, "%", schema, 1) }
	for given, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"$schema":"http://json-schema.org/draft-04/schema#","required":null}`:       `{"properties":{},"type":"object"}`,
		property(`{"type":["array","null"]}`):                                         property(`{"items":{},"type":["array","null"]}`),
		property(`{"type":"array","items":[{"type":"array"}]}`):                       property(`{"items":{},"prefixItems":[{"items":{},"type":"array"}],"type":"array"}`),
		property(`{"pattern":"^(?!x)","required":true,"default":null}`):               property(`{"default":null}`),
		property(`{"minimum":1,"exclusiveMinimum":true}`):                             property(`{"minimum":1}`),
		property(`{"properties":{"pattern":true,"$id":{}}}`):                          property(`{"properties":{"$id":{},"pattern":true}}`),
		`{"oneOf":[` + property(`{"const":1}`) + `,` + property(`{"const":2}`) + `]}`: property(`{"anyOf":[{"const":1},{"const":2}]}`),
		`{"$ref":"#/$defs/in","$defs":{"in":` + property(`{}`) + `}}`:                 `{"$defs":{"in":` + property(`{}`) + `},` + property(`{}`)[1:],
		`{"type":"string"}`:                  `its input is of type "string", and must be an object`,
		`[]`:                                 `its input schema is not an object`,
		property(`{"$ref":"file:///other"}`): `not a usable JSON Schema`,
	} {
		var input any
		if err := json.Unmarshal([]byte(given), &input); err != nil {
			t.Fatal(given, err)
		}
		got, err := usable(input)
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && string(got) != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", given, got, err, want)
		}
	}
}

func TestAnySchemaIsRefusedOrRepairedForGood(t *testing.T) {
	keywords := rapid.SampledFrom(strings.Fields("type items properties anyOf allOf $ref required pattern $defs a"))
	leaves := rapid.SampledFrom([]any{nil, true, 1.0, "array", "object", "#", "#/$defs/a", "("})
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		if depth == 0 {
			return leaves
		}
		inner := value(depth - 1)
		return rapid.OneOf(leaves, rapid.SliceOfN(inner, 0, 2).AsAny(), rapid.MapOfN(keywords, inner, 0, 3).AsAny())
	}
	rapid.Check(t, func(t *rapid.T) {
		once, err := usable(rapid.MapOfN(keywords, value(3), 0, 3).Draw(t, "schema"))
		if err != nil {
			return
		}
		if twice, err := usable(once); string(twice) != string(once) {
			t.Fatalf("%s became %s: %v", once, twice, err)
		}
	})
}
