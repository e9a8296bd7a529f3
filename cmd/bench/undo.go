//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"glrs/core/model"
	"glrs/core/model/scripted"
	"glrs/core/session"
)

// addFiles makes 50,000 files of 2 KB in 1,000 folders.
func addFiles(t *trial) error {
	text := markdown(2000)
	for i := range 50_000 {
		path := filepath.Join(t.repo, fmt.Sprintf("part%d/unit%d/file%d.md", i%20, i%1000, i))
		if err := writeFile(path, fmt.Sprintln(i, text)); err != nil {
			return err
		}
	}
	return nil
}

// changingTurn also checks that the turn can be undone. The first run makes the first copy of the project.
func changingTurn(ctx context.Context, t *trial) (figures, error) {
	step := scripted.Reply{Calls: []scripted.Call{t.shell("echo {{n}} >>README.md")}, Repeat: 20}
	turn, err := t.converse(ctx, t.unguarded, step, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	undo, err := t.execute(ctx, []string{"--continue", "code", "/undo"})
	if err == nil && !strings.Contains(undo.stdout, "Restored README.md") {
		err = fmt.Errorf("it restored nothing: %s", undo.stdout)
	}
	return turn.figures, err
}

const dumpedBytes = 100_000_000

func addLongConversation(t *trial) error {
	const messages = 5000
	text := markdown(dumpedBytes / messages)
	entries := make([]*session.Entry, messages)
	for i := range entries {
		entries[i] = &session.Entry{Type: []session.Type{session.User, session.Assistant}[i%2], Message: model.Message{Text: text}}
	}
	log, err := session.Store{Dir: filepath.Join(t.home, ".local/share/glrs/sessions")}.Fork(t.repo, entries)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(t.dir, "session"), log.ID)
}

func debugDump(ctx context.Context, t *trial) (figures, error) {
	id, err := os.ReadFile(filepath.Join(t.dir, "session"))
	if err != nil {
		return nil, err
	}
	o, err := t.execute(ctx, []string{"--resume", string(id), "code", "/debug-dump"})
	if err != nil {
		return nil, err
	}
	dumps := filepath.Join(t.home, ".local/share/glrs/debug-dumps")
	written, _ := filepath.Glob(filepath.Join(dumps, "*/transcript.json"))
	if info, err := os.Stat(strings.Join(written, "")); err != nil || info.Size() < dumpedBytes {
		return nil, fmt.Errorf("it wrote no whole transcript: %.500s", o.stdout)
	}
	return o.figures, os.RemoveAll(dumps)
}
