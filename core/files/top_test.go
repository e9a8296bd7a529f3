package files

import (
	"slices"
	"testing"
)

func TestTopEntersNoFolder(t *testing.T) {
	root := Root(t.TempDir())
	for _, name := range []string{".git/HEAD", ".gitignore", "a/deep/b.go", "built/c", "z.md"} {
		must(t, Write(root.Abs(name), []byte("built/\n"), 0o600))
	}
	got, err := root.Top(t.Context(), Scope{Dotfiles: true})
	if want := []string{".gitignore", "a/", "z.md"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
