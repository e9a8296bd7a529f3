package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func edit(dir, before string, change func(*Draft)) (after string, err error) {
	file := filepath.Join(dir, "config.json")
	if err := os.WriteFile(file, []byte(before), 0o644); err != nil {
		return "", err
	}
	err = Edit(file, 0o600, filepath.Join(dir, "lock"), change, func(_, _ string) error { return nil })
	data, _ := os.ReadFile(file)
	return string(data), err
}

func move(name, from, to string) func(*Draft) {
	return func(d *Draft) { d.MoveExtension(name, from, to, func(listed string) bool { return listed == name }) }
}

func TestPatch(t *testing.T) {
	const before = "{\r\n  // why\r\n  \"Providers\": {\"a\": {\"api\": \"x\"}}, // kept\r\n  \"tui\": true\r\n}\r\n"
	for changes, want := range map[string]string{
		`{"providers":{"b":{"api":"y"}}}`:              strings.Replace(before, `"x"}`, `"x"}, "b": {"api": "y"}`, 1),
		`{"providers":{"a":{"api":null}},"tui":false}`: strings.NewReplacer(`"api": "x"`, "", "true", "false").Replace(before),
		`{"tui":"refused"}`:                            before,
	} {
		after, err := edit(t.TempDir(), before, func(d *Draft) { d.Patch([]byte(changes)) })
		if after != want || (err != nil) != (want == before) {
			t.Errorf("%s gave %q, %v", changes, after, err)
		}
	}
}

func TestEditKeepsLayout(t *testing.T) {
	model := func(d *Draft) { d.Set("model", "a/b"); d.Set("variant", "") }
	off, on := move("x", "load", "disable"), move("x", "disable", "load")
	for _, c := range []struct {
		before string
		change func(*Draft)
		after  string
	}{
		{"", model, "{\n  \"model\": \"a/b\"\n}\n"},
		{"// mine", model, "// mine\n{\n  \"model\": \"a/b\"\n}\n"},
		{"\ufeff{\r\n\t\"tui\": true // why\r\n}\r\n", model, "\ufeff{\r\n\t\"tui\": true, // why\r\n\t\"model\": \"a/b\"\r\n}\r\n"},
		{"{\n  \"tui\": true,\n}\n", model, "{\n  \"tui\": true,\n  \"model\": \"a/b\",\n}\n"},
		{"{\n  \"Model\" : \"c/d\", // fast\n  \"variant\": \"low\"\n}\n", model, "{\n  \"Model\" : \"a/b\" // fast\n}\n"},
		{`{"model": "a\/b"}`, model, `{"model": "a\/b"}`},
		{"{}\n", off, "{\n  \"extensions\": {\"disable\": [\"x\"]}\n}\n"},
		{`{"extensions": ["y"]}` + "\n", on, `{"extensions": ["y", "x"]}` + "\n"},
		{`{"extensions": ["x", "y"]}` + "\n", off, `{"extensions": {"load": ["y"], "disable": ["x"]}}` + "\n"},
	} {
		if after, err := edit(t.TempDir(), c.before, c.change); err != nil || after != c.after {
			t.Errorf("%q became %q (%v), want %q", c.before, after, err, c.after)
		}
	}
}

// Wherever comments and commas stand, an edit keeps every comment and changes only its keys.
func TestEditAnyLayout(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		comments := 0
		gap := func() string {
			kind := rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n", " // c#\n", "/* c# */"}).Draw(t, "gap")
			if strings.Contains(kind, "#") {
				comments++
			}
			return kind
		}
		list := func(open string, items []string, end string) string {
			for i, item := range items {
				open += gap() + item + gap()
				if i < len(items)-1 || rapid.Bool().Draw(t, "comma") {
					open += ","
				}
			}
			return open + gap() + end
		}
		names := rapid.SliceOfN(rapid.SampledFrom([]string{`"x"`, `"y"`}), 0, 3).Draw(t, "load")
		members := []string{`"tui": true`, `"variant": "low"`, `"extensions": ` + list("{", []string{`"load": ` + list("[", names, "]")}, "}")}
		before := list("{", rapid.Permutation(members).Draw(t, "order"), "}")

		after, err := edit(dir, before, func(d *Draft) {
			d.Set("variant", "")
			d.Set("model", "a/b")
			move("x", "load", "disable")(d)
		})
		if err != nil || strings.Count(after, "c#") != comments {
			t.Fatalf("%q became %q (%v)", before, after, err)
		}
		layer, err := readLayer(filepath.Join(dir, "config.json"), User)
		if err != nil {
			t.Fatal(err)
		}
		kept := slices.Repeat([]string{"y"}, strings.Count(before, `"y"`))
		want := fmt.Sprintf("map[extensions:map[disable:[x] load:%v] model:a/b tui:true]", kept)
		if got := fmt.Sprint(layer.values); got != want {
			t.Fatalf("%q became %q, which says %s", before, after, got)
		}
	})
}

func TestEditsAtOnceAllLand(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "config.json")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			change := move(fmt.Sprint("e", i), "load", "disable")
			if err := Edit(file, 0o600, filepath.Join(dir, "lock"), change, func(_, _ string) error { return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	layer, err := readLayer(file, User)
	if err != nil || len(listAt(layer.values, "extensions", "disable")) != 8 {
		t.Fatalf("got %v, %v", layer, err)
	}
}
