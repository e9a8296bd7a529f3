package redact

import (
	"bytes"
	"encoding/json"
	"testing"
)

// JSON stays valid, and holds no secret however that was escaped.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"token":["x"],"a":"\u0068unter2 sk-12345"}`, `["\\","\"hunter2",{"hunter2":1e3}]`} {
		f.Add([]byte(seed))
	}
	r, err := New(Rules{Values: []string{"hunter2"}, Shapes: []Shape{{Start: "sk-", Pattern: `sk-(\d{5,})`}}, Fields: "token"})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var compact bytes.Buffer
		if json.Compact(&compact, data) != nil {
			return
		}
		masked := r.JSON(compact.Bytes())
		var value any
		decoder := json.NewDecoder(bytes.NewReader(masked))
		decoder.UseNumber()
		err := decoder.Decode(&value)
		if plain, _ := json.Marshal(value); err != nil || bytes.Contains(plain, []byte("hunter2")) || bytes.Contains(plain, []byte("sk-12345")) {
			t.Fatalf("%s becomes %s (%v)", data, masked, err)
		}
	})
}
