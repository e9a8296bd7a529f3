// Package prompts remembers what the user entered in a project, for the arrow keys to recall.
//
// A [History] is a private file of JSON lines that several processes may share.
// Each line names its session, so that [History.Forget] can take a conversation out.
package prompts

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"glrs/core/files"
)

const (
	// maxPrompt is the longest prompt that outlasts the run, in bytes.
	maxPrompt = 64 << 10
	// maxFile is the size at which a file loses its older half.
	maxFile = 1 << 20
)

// A History is the prompts of one project. It is safe from any goroutine.
type History struct {
	path string
	// private keeps new prompts off the disk.
	private bool

	mu      sync.Mutex
	prompts []prompt // nil until read
}

type prompt struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

// Open returns the history that dir holds for the project at root. It reads nothing yet.
func Open(dir, root string, private bool) *History {
	sum := sha256.Sum256([]byte(root))
	return &History{path: filepath.Join(dir, fmt.Sprintf("%x.jsonl", sum[:8])), private: private}
}

// All returns the prompts, oldest first. Those of other running processes come in at the first call.
func (h *History) All() (texts []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.loaded() {
		texts = append(texts, p.Text)
	}
	return slices.Compact(texts)
}

func (h *History) loaded() []prompt {
	if h.prompts == nil {
		h.prompts = []prompt{}
		data, _ := os.ReadFile(h.path) // what cannot be read is not recalled
		for line := range bytes.Lines(data) {
			if p := decode(line); p.Text != "" {
				h.prompts = append(h.prompts, p)
			}
		}
	}
	return h.prompts
}

func decode(line []byte) (p prompt) {
	_ = json.Unmarshal(line, &p) // a damaged line has no text
	return p
}

// Add remembers a prompt. If that cannot be saved, it is still recalled in this run.
func (h *History) Add(session, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.prompts = append(h.loaded(), prompt{session, text})
	if h.private || len(text) > maxPrompt {
		return nil
	}
	line, _ := json.Marshal(prompt{session, text})
	return h.locked(func() error {
		if info, err := os.Stat(h.path); err == nil && info.Size() > maxFile {
			if err := h.rewrite(func(_ prompt, following int) bool { return following < maxFile/2 }); err != nil {
				return err
			}
		}
		f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		// The newline goes first, so that a line torn by a crash costs only itself.
		_, err = fmt.Fprintf(f, "\n%s", line)
		return errors.Join(err, f.Close())
	})
}

// Forget removes the prompts of a session, from the disk too.
func (h *History) Forget(session string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.prompts = slices.DeleteFunc(h.prompts, func(p prompt) bool { return p.Session == session })
	if _, err := os.Stat(h.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return h.locked(func() error {
		return h.rewrite(func(p prompt, _ int) bool { return p.Session != session })
	})
}

// locked changes the file while no other process does.
func (h *History) locked(change func() error) error {
	return files.Locked(filepath.Join(filepath.Dir(h.path), "lock"), change)
}

// rewrite leaves in the file the prompts that keep wants. It is told how many bytes follow each.
func (h *History) rewrite(keep func(p prompt, following int) bool) error {
	data, err := os.ReadFile(h.path)
	if err != nil {
		return err
	}
	var kept []byte
	following := len(data)
	for line := range bytes.Lines(data) {
		following -= len(line)
		if p := decode(line); p.Text != "" && keep(p, following) {
			kept = append(kept, line...)
		}
	}
	return files.Write(h.path, kept, 0o600)
}
