package files

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExcluded(t *testing.T) {
	home, _ := Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range strings.Fields("notes/a.pem p/.env p/app/.ENV p/app/a.pem p/app/deep/b.pem p/keys/k p/app/keys/k p/cafe\u0301") {
		if err := Write(filepath.Join(home, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for glob, want := range map[string]string{
		".env": "p/.env p/app/.ENV", "**/*.pem": "p/app/a.pem p/app/deep/b.pem", "app/*.pem": "p/app/a.pem",
		"keys/**": "p/keys", "**/keys/**": "p/app/keys p/keys", "keys/": "p/app/keys p/keys", "app/**/b.*": "p/app/deep/b.pem",
		"~/notes": "notes", "~/*/a.pem": "notes/a.pem", "~/notes/**": "notes", "none/*": "", "café": "p/cafe\u0301",
	} {
		paths, err := Root(filepath.Join(home, "p")).Excluded(t.Context(), []string{glob})
		for i, path := range paths {
			paths[i] = filepath.ToSlash(path[len(home)+1:])
		}
		if err != nil || !slices.Equal(paths, strings.Fields(want)) {
			t.Errorf("%s: got %q, %v", glob, paths, err)
		}
	}
}
