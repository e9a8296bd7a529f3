// Package trust remembers which of a project's files the user has trusted.
//
// A file is trusted by the digest of its content, so a change takes the trust
// away; or the whole folder is trusted for good, and its git worktrees with it.
// Records are kept outside the project, one file for each.
package trust

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"glrs/core/files"
)

// A Project is the trust given to one project. It is safe from any goroutine.
type Project struct {
	dir, root string

	mu     sync.Mutex
	record record
	// whole is set when every file is trusted, for good or, if lent, for this run.
	whole, lent bool
}

type record struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	Folder  bool   `json:"folder,omitempty"`
	// Files maps paths to digests.
	Files map[string]string `json:"files,omitempty"`
}

// Open reads what dir records of the project at root. A record that cannot be
// read, or has another format, trusts nothing.
func Open(dir, root string) *Project {
	p := &Project{dir: dir, root: root}
	p.Reread()
	return p
}

// Reread takes in what other processes have granted or revoked.
func (p *Project) Reread() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.record = p.read(p.root)
	p.whole = p.lent || p.record.Folder
	if main := mainCheckout(p.root); main != "" && !p.whole {
		p.whole = p.read(main).Folder
	}
}

// Whole reports whether everything in the project is trusted.
func (p *Project) Whole() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.whole
}

// Knows reports whether some version of a file is trusted.
func (p *Project) Knows(file string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.whole || p.record.Files[file] != ""
}

// Trusts reports whether this version of a file is trusted.
func (p *Project) Trusts(file, digest string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.whole || p.record.Files[file] == digest
}

// Lend trusts everything until the process ends, and stores nothing.
func (p *Project) Lend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.whole, p.lent = true, true
}

// Grant trusts the given versions of files, by path, beside those already trusted.
func (p *Project) Grant(digests map[string]string) error {
	return p.change(func(r *record) { maps.Copy(r.Files, digests) })
}

// Carry keeps a file trusted through a change that glrs made itself. A file
// that glrs made, with no digest before, is trusted; any other only if it was.
func (p *Project) Carry(file, before, after string) error {
	return p.change(func(r *record) {
		if before == "" || r.Files[file] == before {
			r.Files[file] = after
		}
	})
}

// GrantFolder trusts whatever the project holds, now and later.
func (p *Project) GrantFolder() error {
	return p.change(func(r *record) { r.Folder, p.whole = true, true })
}

// Revoke takes back all trust in the project.
func (p *Project) Revoke() error {
	if main := mainCheckout(p.root); main != "" && p.read(main).Folder {
		return fmt.Errorf("this worktree is trusted through %s: revoke the trust there", main)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.record, p.whole = record{}, false
	if _, err := os.Lstat(p.path(p.root)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return p.locked(func() error { return os.RemoveAll(p.path(p.root)) })
}

func (p *Project) change(edit func(*record)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.locked(func() error {
		p.record = p.read(p.root)
		edit(&p.record)
		data, _ := json.MarshalIndent(p.record, "", "  ")
		return files.Write(p.path(p.root), data, 0o600)
	})
}

// locked changes the records while no other process does.
func (p *Project) locked(change func() error) error {
	err := files.Locked(filepath.Join(p.dir, ".lock"), change)
	if err != nil {
		return fmt.Errorf("cannot store the trust: %w", err)
	}
	return nil
}

func (p *Project) read(root string) record {
	r := record{Version: 1, Root: root, Files: map[string]string{}}
	var stored record
	if data, err := os.ReadFile(p.path(root)); err == nil && json.Unmarshal(data, &stored) == nil && stored.Version == r.Version {
		r.Folder = stored.Folder
		maps.Copy(r.Files, stored.Files)
	}
	return r
}

func (p *Project) path(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(p.dir, fmt.Sprintf("%x.json", sum[:12]))
}

// mainCheckout returns the checkout that root is a linked worktree of, or "".
// Any folder can claim to be one, so the checkout must point back.
func mainCheckout(root string) string {
	link := filepath.Join(root, ".git")
	admin := pointer(link, "gitdir: ")
	main, _, ok := strings.Cut(admin, filepath.FromSlash("/.git/worktrees/"))
	if !ok || admin != filepath.Join(main, ".git", "worktrees", filepath.Base(admin)) {
		return ""
	}
	if pointer(filepath.Join(admin, "gitdir"), "") != link {
		return ""
	}
	return main
}

// pointer returns the real path that one of git's one-line files names, or "".
func pointer(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(file)
	target := strings.TrimPrefix(strings.TrimSpace(string(data)), prefix)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	target, _ = filepath.EvalSymlinks(target)
	return target
}
