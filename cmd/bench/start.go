//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func version(ctx context.Context, t *trial) (figures, error) {
	o, err := t.execute(ctx, "--version")
	if err == nil && o.stdout == "" {
		err = errors.New("it printed no version")
	}
	return o.figures, err
}

func oneTurn(ctx context.Context, t *trial) (figures, error) {
	o, err := t.work(ctx, nil)
	return o.figures, err
}

func coldTurn(ctx context.Context, t *trial) (figures, error) {
	if err := os.RemoveAll(filepath.Join(t.home, ".cache")); err != nil {
		return nil, err
	}
	return oneTurn(ctx, t)
}

func slashCommand(ctx context.Context, t *trial) (figures, error) {
	o, err := t.execute(ctx, "code", "/status")
	if err == nil && !strings.Contains(o.stdout, "Provider") {
		err = errors.New("it printed no status")
	}
	return o.figures, err
}

// addCopies writes one of the agent's samples many times under home, with a number for $N in it and in the path.
func (t *trial) addCopies(sample, path string) error {
	for i := range t.size {
		n := strconv.Itoa(i + 1)
		if err := t.copyOut("testdata/"+t.name+"/"+sample, filepath.Join(t.home, strings.ReplaceAll(path, "$N", n)), "$N", n); err != nil {
			return err
		}
	}
	return nil
}

// addExtension installs one of glrs's samples under its own name.
func (t *trial) addExtension(sample string) error {
	return t.copyOut("testdata/glrs/"+sample, filepath.Join(t.home, t.extensions, sample))
}

func addExtensions(sample string) func(*trial) error {
	return func(t *trial) error { return t.addCopies(sample, t.extensions+"/greet-$N.ts") }
}

func turnWithExtensions(ctx context.Context, t *trial) (figures, error) {
	return t.tell(ctx, nil, `"greet_%d"`)
}

func addSkills(t *trial) error {
	return t.addCopies("skill.md", ".config/agents/skills/chore-$N/SKILL.md")
}

func turnWithSkills(ctx context.Context, t *trial) (figures, error) {
	return t.tell(ctx, nil, "Does chore %d.")
}

func reloads(ctx context.Context, t *trial) (figures, error) {
	if err := t.addExtension("stopwatch.ts"); err != nil {
		return nil, err
	}
	o, err := t.execute(ctx, "code", "/stopwatch")
	if err != nil {
		return nil, err
	}
	var one, all float64
	_, times, _ := strings.Cut(o.stdout, "took ")
	if _, err := fmt.Sscan(times, &one, &all); err != nil {
		return nil, fmt.Errorf("it printed no times, but: %.500s", o.stdout)
	}
	return figures{toReloaded: one, wholeReload: all}, nil
}

func installedSize(_ context.Context, t *trial) (figures, error) {
	var size int64
	err := filepath.Walk(t.prefix, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	})
	return figures{diskSize: mib(size)}, err
}
