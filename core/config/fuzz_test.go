package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// A file is refused by its name, or else it merges and an edit changes only the key that it sets.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"", "// only\r", "\ufeff{\r\n\"Model\": \"x/y\", /* c */ \"variant\": \"low\", // d\r\n}", "\xff\xfe{\x00}\x00",
		`{"extensions": ["a",], "tools": {"disable": []}, "toolTimeoutMs": 1e3}`,
		`{"providers": {"p": {"headers": {}, "numCtx": 512, "models": {"m": {"metadata": {"context": 1}}}}}}`,
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	file := filepath.Join(dir, "config.json")
	f.Fuzz(func(t *testing.T, source string) {
		if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		before, err := readLayer(file, User)
		if err != nil {
			if _, ours := errors.AsType[*Error](err); !ours || !strings.HasPrefix(err.Error(), file) {
				t.Fatalf("%q: %v", source, err)
			}
			return
		}
		before.Misspelt(nil)
		if _, err := (Layers{before}).Merge(); err != nil {
			t.Fatalf("%q passes the check and does not merge: %v", source, err)
		}
		edited, err := edit(dir, source, func(d *Draft) { d.Set("model", "a/b"); d.Set("variant", "") })
		after, readErr := readLayer(file, User)
		want := maps.Clone(before.values)
		want["model"] = "a/b"
		delete(want, "variant")
		if err != nil || readErr != nil || !reflect.DeepEqual(after.values, want) {
			t.Fatalf("%q became %q: %v", source, edited, errors.Join(err, readErr))
		}
	})
}
