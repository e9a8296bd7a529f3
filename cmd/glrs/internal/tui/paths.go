package tui

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"glrs/cmd/glrs/internal/tui/menu"
	"glrs/core/files"
)

// projectPaths returns a function that lists the project's files and folders
// for the @ menu, shallow ones first. It walks the project when first called.
func projectPaths(ctx context.Context, root string) func() []menu.Item {
	return sync.OnceValue(func() []menu.Item {
		found, _ := files.Root(root).List(ctx, files.Scope{Dotfiles: true}) // what cannot be listed is not offered
		var byDepth [8][]menu.Item
		seen := map[string]bool{"./": true}
		for _, name := range found {
			for name = filepath.ToSlash(name); !seen[name]; name = path.Dir(strings.TrimSuffix(name, "/")) + "/" {
				seen[name] = true
				item := menu.Item{Name: name, Value: "@" + name}
				if strings.Contains(name, " ") {
					item.Value = `@"` + name + `"`
				}
				depth := strings.Count(strings.TrimSuffix(name, "/"), "/")
				if name[0] == '.' || depth >= len(byDepth) {
					depth = len(byDepth) - 1
				}
				byDepth[depth] = append(byDepth[depth], item)
			}
		}
		return slices.Concat(byDepth[:]...)
	})
}
