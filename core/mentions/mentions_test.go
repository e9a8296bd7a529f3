package mentions

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"glrs/core/config"
)

// However a path is spelt, a mention names only what lies in the project.
func FuzzMentions(f *testing.F) {
	dir := f.TempDir()
	places := config.Places{Root: filepath.Join(dir, "p"), Cwd: filepath.Join(dir, "p/sub")}
	if err := errors.Join(os.MkdirAll(places.Cwd, 0o755), os.WriteFile(filepath.Join(dir, "p/a b"), nil, 0o644),
		os.WriteFile(filepath.Join(dir, "key"), nil, 0o644), os.Symlink("..", filepath.Join(dir, "p/out"))); err != nil {
		f.Fatal(err)
	}
	f.Add(`see (@"a b"), @sub/. and @../key`)
	f.Add("@out/key\n@out/p/sub? a@b @/ @sub/../..")
	f.Fuzz(func(t *testing.T, message string) {
		for _, match := range mentionPattern().FindAllStringSubmatch(message, -1) {
			if path, err := mentioned(places, match[1]+match[2]); err == nil && !slices.Contains([]string{".", "sub", "a b"}, path) {
				t.Fatalf("%q names %q", match[0], path)
			}
		}
	})
}
