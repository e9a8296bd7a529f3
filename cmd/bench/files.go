//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"glrs/core/model/scripted"
)

var (
	inTool                       = figure{"the call", "ms"}
	toRead, toEdit               = figure{"reading its end", "ms"}, figure{"an edit", "ms"}
	firstSnapshot, laterSnapshot = figure{"before the first command ever", "ms"}, figure{"before a later turn's first", "ms"}
)

// needle is the file that searches look for. It is the newest, and the last by name.
const needle = "zoo/haystack1.go"

// addSources fills the project with real code: hard links to Go's module cache, as many times over as it takes.
func addSources(t *trial) error {
	cache, err := output(exec.CommandContext(context.Background(), "go", "env", "GOMODCACHE"))
	cache = strings.TrimSpace(cache)
	for round, left := 1, t.size-1; err == nil && left > 0; round++ {
		err = filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
			to := filepath.Join(t.repo, fmt.Sprint("part", round), strings.TrimPrefix(path, cache))
			switch {
			case err != nil:
				return err
			case left == 0:
				return fs.SkipAll
			case path == filepath.Join(cache, "cache"):
				return fs.SkipDir
			case entry.IsDir():
				return os.Mkdir(to, 0o700)
			}
			left--
			return os.Link(path, to)
		})
	}
	if err != nil {
		return fmt.Errorf("link to the module cache, which TMPDIR must share a file system with: %w", err)
	}
	if err := writeFile(filepath.Join(t.repo, needle), "package zoo\n\nfunc needleInTheHaystack() {}\n"); err != nil {
		return err
	}
	// Otherwise whichever searched first would wait for the disk.
	_, err = output(t.command(context.Background(), "rg", "needleInTheHaystack", "."))
	return err
}

// addKnownSources is addSources for a project that glrs has worked in, so that undo's first copy is not timed too.
func addKnownSources(t *trial) error {
	if err := addSources(t); err != nil {
		return err
	}
	_, err := t.work(context.Background(), t.unguarded, calling(bash("touch README.md"), 1))
	return err
}

func grep(pattern string, ignoreCase bool) task {
	return search(scripted.Call{Name: "grep", Input: object{"pattern": pattern, "ignoreCase": ignoreCase}})
}

func glob(pattern string) task {
	return search(scripted.Call{Name: "glob", Input: object{"pattern": pattern}})
}

func ripgrep(args ...string) task {
	return func(ctx context.Context, t *trial) (figures, error) {
		rg, start := t.command(ctx, "rg", append(args, ".")...), time.Now()
		rg.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // as glrs has, for the same share of the processor
		found, err := output(rg)
		if err == nil && !strings.Contains(found, needle) {
			err = errors.New("ripgrep did not find " + needle)
		}
		return figures{wall: ms(time.Since(start))}, err
	}
}

// search times a call that must find the needle.
func search(call scripted.Call) task {
	return func(ctx context.Context, t *trial) (figures, error) {
		o, err := t.work(ctx, nil, calling(call, 1))
		if err != nil {
			return nil, err
		}
		o.figures[inTool] = o.step(1)
		return o.figures, o.toldModel("zoo/haystack%d.go", 1, 1)
	}
}

func mention(ctx context.Context, t *trial) (figures, error) {
	return t.timeKeys(ctx, stroke{toListed, keys("C-u", "@"), "part1/"}, stroke{toFound, keys("haystack1"), needle})
}

// largeFile reads the last line of a file, and changes it.
func largeFile(ctx context.Context, t *trial) (figures, error) {
	path, text := filepath.Join(t.repo, "large.md"), markdown(t.size*1_000_000)+" 1\n"
	if err := writeFile(path, text); err != nil {
		return nil, err
	}
	edit := object{"files": []object{{"path": path, "edits": []object{{"old_string": lastWord, "new_string": "Wombat"}}}}}
	o, err := t.work(ctx, nil, calling(read(path, strings.Count(text, "\n")), 1), calling(scripted.Call{Name: "edit", Input: edit}, 1))
	if err != nil {
		return nil, err
	}
	if now, err := os.ReadFile(path); string(now) != strings.Replace(text, lastWord, "Wombat", 1) {
		return nil, errors.Join(errors.New("the file was not edited"), err)
	}
	o.figures[toRead], o.figures[toEdit] = o.step(1), o.step(2)
	return o.figures, o.toldModel("|"+lastWord+" %d", 1, 1)
}

// changingTurns runs a turn that has to copy the whole project, then one that
// need not, and checks that this can be undone.
func changingTurns(ctx context.Context, t *trial) (figures, error) {
	if err := os.RemoveAll(filepath.Join(t.home, ".local/share/glrs/snapshots")); err != nil {
		return nil, err
	}
	steps := calling(bash("echo {{n}} >>README.md"), 2)
	first, err := t.work(ctx, t.unguarded, steps)
	if err != nil {
		return nil, err
	}
	later, err := t.work(ctx, t.unguarded, steps)
	if err != nil {
		return nil, err
	}
	undo, err := t.execute(ctx, "--continue", "code", "/undo")
	if err == nil && !strings.Contains(undo.stdout, "Restored README.md") {
		err = fmt.Errorf("it restored nothing: %s", undo.stdout)
	}
	later.figures[firstSnapshot], later.figures[laterSnapshot] = first.step(1), later.step(1)
	later.figures[memory] = max(first.figures[memory], later.figures[memory])
	return later.figures, err
}
