package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxHanded bounds the entries that are moved in and out for each command.
const maxHanded = 1000

// A private folder is what commands see in place of a shared one such as /tmp.
//
// What they make there has the same path for everyone else. While nothing runs
// it is moved out to the shared folder, and while something does, a link stands
// for it. Entries of the shared folder that a plan needs are mounted in.
type private struct {
	shared, own string
	// handed holds the entries that are out, and links the names that have a link.
	handed map[string]fs.FileInfo
	links  []string
	// points holds the names that are only there to be mounted on, and whether each is a folder.
	points map[string]bool
}

// privates are known by their shared folders.
type privates map[string]*private

// open readies the plan's private folders for a command. It returns the own
// folder of each, and adds what is to be mounted in them to plan.Write.
func (all privates) open(plan *Plan) (map[string]string, error) {
	own := map[string]string{}
	needed := slices.Concat(plan.Write, plan.ReadOnly, plan.Protect, plan.Named)
	for _, shared := range plan.Private {
		if p := all[shared]; p == nil || !exists(p.own) {
			made, err := newPrivate(shared)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.EROFS) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("making a private %s: %w", shared, err)
			}
			all[shared] = made
		}
		p := all[shared]
		p.takeIn()
		own[shared], plan.Write = p.own, append(plan.Write, p.admit(needed)...)
	}
	return own, nil
}

func newPrivate(shared string) (*private, error) {
	// A command may change the mode of its own folder, but not of the one around that.
	around, err := os.MkdirTemp(shared, "glrs-")
	if err != nil {
		return nil, err
	}
	p := &private{shared: shared, own: filepath.Join(around, "tmp"), handed: map[string]fs.FileInfo{}, points: map[string]bool{}}
	return p, errors.Join(os.Mkdir(p.own, 0o700), os.Chmod(p.own, 0o777|os.ModeSticky))
}

func (p *private) paths(name string) (inside, outside string) {
	return filepath.Join(p.own, name), filepath.Join(p.shared, name)
}

// takeIn brings back what was handed out, unless something else has come to have its name.
func (p *private) takeIn() {
	for name, handed := range p.handed {
		inside, outside := p.paths(name)
		if now, err := os.Lstat(outside); err == nil && os.SameFile(handed, now) && move(outside, inside) {
			p.link(name)
		}
	}
	clear(p.handed)
}

// admit makes a place for each entry of the shared folder that holds a needed path, and returns those.
func (p *private) admit(needed []string) (entries []string) {
	wanted := map[string]bool{}
	for _, path := range needed {
		if !Below(path, p.shared) {
			continue
		}
		name, _, _ := strings.Cut(path[len(p.shared)+1:], "/")
		if info, err := os.Lstat(filepath.Join(p.shared, name)); err == nil && !slices.Contains(p.links, name) {
			wanted[name] = info.IsDir()
		}
	}
	for name, wasFolder := range p.points {
		if folder, ok := wanted[name]; !ok || folder != wasFolder {
			_ = os.Remove(filepath.Join(p.own, name))
			delete(p.points, name)
		}
	}
	for name, folder := range wanted {
		inside, outside := p.paths(name)
		// Where the commands have an entry of their own by that name, they keep it.
		if folder && os.Mkdir(inside, 0o700) == nil || !folder && unix.Mknod(inside, unix.S_IFREG|0o600, 0) == nil {
			p.points[name] = folder
		}
		if _, ok := p.points[name]; ok {
			entries = append(entries, outside)
		}
	}
	slices.Sort(entries)
	return entries
}

// handOut gives what the commands have made its place in the shared folder. It
// returns the paths at which something else already is.
func (p *private) handOut(busy bool) (taken []string) {
	for _, name := range p.links {
		inside, outside := p.paths(name)
		if target, _ := os.Readlink(outside); target == inside {
			_ = os.Remove(outside)
		}
	}
	p.links = nil
	entries, _ := os.ReadDir(p.own)
	for _, entry := range entries {
		name := entry.Name()
		inside, outside := p.paths(name)
		info, err := entry.Info()
		if _, point := p.points[name]; point || err != nil {
			continue
		}
		if !busy && move(inside, outside) {
			if len(p.handed) < maxHanded {
				p.handed[name] = info
			}
		} else if !p.link(name) {
			taken = append(taken, outside)
		}
	}
	return taken
}

func (p *private) link(name string) bool {
	made := os.Symlink(p.paths(name)) == nil
	if made {
		p.links = append(p.links, name)
	}
	return made
}

// close removes the own folder, unless something could not be moved out of it.
func (p *private) close() {
	if p.handOut(false); len(p.links) == 0 {
		_ = os.RemoveAll(filepath.Dir(p.own))
	}
}

func move(from, to string) bool {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE) == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
