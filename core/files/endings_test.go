package files

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLinesThatEndInCR(t *testing.T) {
	root := Root(t.TempDir())
	must(t, os.WriteFile(root.Abs("old"), []byte(strings.Repeat("filler\r", 30_000)+"one\rtwo\r"), 0o644))
	got, err := root.Read(t.Context(), "old", Range{Offset: 30_001})
	if err != nil || !slices.Equal(got.Lines, []string{"one", "two"}) || got.Ending != "\r" {
		t.Errorf("read %+v, %v", got, err)
	}
	found, err := root.Grep(t.Context(), Scope{}, Query{Pattern: "^two$"})
	if err != nil || len(found.Matches) != 1 || found.Matches[0].Line != 30_002 {
		t.Errorf("found %+v, %v", found, err)
	}
	holds := func(want string) {
		t.Helper()
		if data, _ := os.ReadFile(root.Abs("old")); !strings.HasSuffix(string(data), want) {
			t.Errorf("the file does not end in %q", want)
		}
	}
	_, err = root.Edit(t.Context(), []FileEdits{{Path: "old", Edits: []Edit{{Old: "one\ntwo", New: "1\n2\n3"}}}})
	must(t, err)
	holds("filler\r1\r2\r3\r")
	for _, text := range []string{"a\nb\n", "a\r\nb\r\n"} {
		_, err = root.Save(t.Context(), "old", text)
		must(t, err)
		holds(strings.NewReplacer("\r\n", "\r\n", "\n", "\r").Replace(text))
	}

	// A CRLF that lies across the end of what is sniffed is still one ending.
	must(t, os.WriteFile(root.Abs("dos"), []byte(strings.Repeat("a", sniffLen-1)+"\r\nb\r\n"), 0o644))
	if got, err := root.Read(t.Context(), "dos", Range{}); err != nil || got.Total != 2 {
		t.Errorf("read %d lines, %v", got.Total, err)
	}
}
