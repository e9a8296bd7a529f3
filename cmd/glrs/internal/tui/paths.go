package tui

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"glrs/cmd/glrs/internal/tui/menu"
	"glrs/core/files"
)

// projectPaths searches the project's files and folders for one @ menu. It walks the project at the first search.
type projectPaths struct {
	asked     atomic.Int64
	searching sync.Mutex
	all       []menu.Item
}

// search returns the work of answering query. Searches run one at a time, and one that a later
// has overtaken gives up, so that typing quickly in a large project costs no more than the last key.
func (p *projectPaths) search(ctx context.Context, root, query string) func() (found []menu.Item, latest bool) {
	number := p.asked.Add(1)
	return func() ([]menu.Item, bool) {
		p.searching.Lock()
		defer p.searching.Unlock()
		if p.all == nil {
			p.all = listPaths(ctx, files.Root(root).List)
		}
		if p.asked.Load() != number {
			return nil, false
		}
		return menu.Filter(p.all, query, true), true
	}
}

// listPaths gives what list finds, with its folders, and shallow paths first.
func listPaths(ctx context.Context, list func(context.Context, files.Scope) ([]string, error)) []menu.Item {
	found, _ := list(ctx, files.Scope{Dotfiles: true}) // what cannot be listed is not offered
	var byDepth [8][]string
	folders := map[string]bool{"": true}
	for _, name := range found {
		for name = filepath.ToSlash(name); !folders[name]; {
			bare, isFolder := strings.CutSuffix(name, "/")
			if isFolder {
				folders[name] = true
			}
			depth := strings.Count(bare, "/")
			if name[0] == '.' || depth >= len(byDepth) {
				depth = len(byDepth) - 1
			}
			byDepth[depth] = append(byDepth[depth], name)
			name = bare[:strings.LastIndexByte(bare, '/')+1]
		}
	}
	items := make([]menu.Item, 0, len(found)+len(folders))
	for _, names := range byDepth {
		for _, name := range names {
			items = append(items, menu.Item{Name: name})
		}
	}
	return items
}

// mention is what stands in a message for a path.
func mention(path string) string {
	if strings.Contains(path, " ") {
		return `@"` + path + `"`
	}
	return "@" + path
}
