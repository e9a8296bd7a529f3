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

	"github.com/gofrs/flock"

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
	return h.change(func(data []byte) []byte {
		if len(data) > maxFile {
			_, data, _ = bytes.Cut(data[len(data)-maxFile/2:], []byte("\n"))
		}
		whole := data[:bytes.LastIndexByte(data, '\n')+1]
		return slices.Concat(whole, line, []byte("\n"))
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
	return h.change(func(data []byte) (kept []byte) {
		for line := range bytes.Lines(data) {
			if p := decode(line); p.Text != "" && p.Session != session {
				kept = append(kept, line...)
			}
		}
		return kept
	})
}

// change replaces the file's content, while no other process does.
func (h *History) change(edit func(data []byte) []byte) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(h.path), "lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	data, err := os.ReadFile(h.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.Write(h.path, edit(data), 0o600)
}
