package mcp

import (
	"bytes"
	"encoding/json"
	"testing"

	"glrs/core/schema"
)

// A schema is refused, or becomes that of a plain object which can check an input.
func FuzzSchema(f *testing.F) {
	for _, seed := range []string{
		`{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"b":{"type":"array","items":[{}],"required":true}}}}}`,
		`{"anyOf":[{"properties":{"a":{"pattern":"(?="}}},{"properties":{"a":{"$ref":"#"}}}]}`, `null`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		var given any
		if json.Unmarshal(source, &given) != nil {
			return
		}
		repaired, err := usable(given)
		if err != nil {
			return
		}
		var root object
		compiled, err := schema.Compile(repaired)
		if err != nil || json.Unmarshal(repaired, &root) != nil || root["type"] != "object" || root["anyOf"] != nil {
			t.Fatalf("%s becomes %s (%v)", source, repaired, err)
		}
		_ = compiled.Check(object{"a": given, "b": []any{given}})
	})
}

// Mending a picture only takes away, and once is enough.
func FuzzMended(f *testing.F) {
	f.Add([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x01tEXtxbad!\x00\x00\x00\x00IEND\xae\x42\x60\x82"))
	f.Fuzz(func(t *testing.T, image []byte) {
		if once := mended(image); len(once) > len(image) || !bytes.Equal(mended(once), once) {
			t.Fatalf("%q becomes %q", image, once)
		}
	})
}
