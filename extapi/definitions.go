package extapi

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// A definition is a file that a project keeps for an extension to act on, such
// as a subagent in .glrs/agents. It is trusted by its content, as extensions are.

const maxDefinition = 1 << 20

// definitions lists .mcp.json and the files in the folders of .glrs and .agents, extensions aside.
func definitions(root string) (found []string) {
	found = append(found, filepath.Join(root, ".mcp.json"))
	for _, top := range []string{".glrs", ".agents"} {
		names, _ := fs.Glob(os.DirFS(root), top+"/*/*")
		for _, name := range names {
			if path.Dir(name) != top+"/extensions" {
				found = append(found, filepath.Join(root, name))
			}
		}
	}
	return found
}

// digestOf returns "" for what cannot be a definition.
func digestOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxDefinition {
		return ""
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func trusted(c call) any {
	h, given := c.host, c.arg(0, "file")
	if given.missing() || h.trust.Whole() {
		return h.trust.Whole()
	}
	file := filepath.Clean(c.root().Abs(given.str()))
	digest := digestOf(file)
	if digest == "" {
		return false
	}
	if h.trust.Trusts(file, digest) {
		return true
	}
	h.wanted.add(file)
	return false
}

// wanted are the untrusted definitions that extensions have asked about.
type wanted struct {
	mu    sync.Mutex
	files []string
}

func (w *wanted) add(file string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, file)
}

func (w *wanted) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	files := slices.Compact(slices.Sorted(slices.Values(w.files)))
	w.files = nil
	return files
}
