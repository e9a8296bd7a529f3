//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"glrs/core/model"
	"glrs/core/model/scripted"
	"glrs/core/session"
)

var toUnfolded, toResized = figure{"Ctrl+T", "ms"}, figure{"a resize", "ms"}

func (t *trial) sessions() session.Store {
	return session.Store{Dir: filepath.Join(t.home, ".local/share/glrs/sessions")}
}

func said(kind session.Type, text string) *session.Entry {
	return &session.Entry{Type: kind, Message: model.Message{Text: text}}
}

// store records a conversation, for resuming.
func (t *trial) store(entries []*session.Entry) error {
	log, err := t.sessions().Fork(t.repo, entries)
	if err != nil {
		return err
	}
	return errors.Join(log.Close(), writeFile(filepath.Join(t.dir, "resume"), log.ID))
}

// stored is the id of the job's stored conversation, if it has one.
func (t *trial) stored() string {
	id, _ := os.ReadFile(filepath.Join(t.dir, "resume"))
	return string(id)
}

// resuming gives the flags that resume it.
func (t *trial) resuming() []string {
	if t.stored() == "" {
		return nil
	}
	return []string{"--resume", t.stored()}
}

// history is turns of four messages: a question, a call, its result and an answer.
func history(messages int) (entries []*session.Entry) {
	for n := 1; len(entries) < messages; n++ {
		call, result := said(session.Assistant, ""), said(session.Tool, strings.Repeat("ok\n", 8)+"folded\n"+strings.Repeat("ok\n", 8))
		result.CallID, result.Tool = fmt.Sprint("stored_", n), "bash"
		call.Calls = []model.Call{{ID: result.CallID, Tool: result.Tool, Input: []byte(`{"command":"make test"}`)}}
		entries = append(entries, said(session.User, fmt.Sprintf("Question %d.", n)), call, result,
			said(session.Assistant, strings.TrimSuffix(markdown(1), lastWord)))
	}
	return entries
}

func addHistory(t *trial) error { return t.store(history(t.size)) }

func resumeHistory(ctx context.Context, t *trial) (figures, error) {
	// A fresh copy lacks the last word of earlier runs.
	if err := addHistory(t); err != nil {
		return nil, err
	}
	o, err := t.converse(ctx, prompt{resumed: true}, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	return o.figures, o.toldModel("Question %d.", t.size/4, t.size/4)
}

// browse opens every call, widens the window until a paragraph fits on one row, and searches for an early turn.
func browse(ctx context.Context, t *trial) (figures, error) {
	t.terminal = t.resuming()
	return t.timeKeys(ctx,
		stroke{toUnfolded, keys("C-t"), "folded"},
		stroke{toResized, []string{"resize-window", "-x", "160"}, "a long file costs no more than it must."},
		stroke{toFound, keys("C-f", "question 2."), "Question 2."})
}

func addSessions(t *trial) error {
	for n := range t.size {
		log := t.sessions().Create(t.repo)
		_, asked := log.Append(said(session.User, fmt.Sprint("Question ", n)))
		_, answered := log.Append(said(session.Assistant, markdown(4000)))
		if err := errors.Join(asked, answered, log.Close()); err != nil {
			return err
		}
	}
	_, err := t.sessions().List()
	return err
}

func listSessions(ctx context.Context, t *trial) (figures, error) {
	o, err := t.execute(ctx, "history", "list", "--limit", "20")
	if got := strings.Count(o.stdout, "\n"); err == nil && got != 20 {
		err = fmt.Errorf("it listed %d sessions", got)
	}
	return o.figures, err
}

func addLongConversation(t *trial) error {
	var entries []*session.Entry
	for text := markdown(20_000); len(entries)*20_000 < t.size*1_000_000; {
		entries = append(entries, said(session.User, text), said(session.Assistant, text))
	}
	return t.store(entries)
}

func debugDump(ctx context.Context, t *trial) (figures, error) {
	o, err := t.via(ctx, t, prompt{command: "/debug-dump", ending: "Debug dump written", resumed: true})
	if err != nil {
		return nil, err
	}
	dumps := filepath.Join(t.home, ".local/share/glrs/debug-dumps")
	written, _ := filepath.Glob(filepath.Join(dumps, "*/transcript.json"))
	if info, err := os.Stat(strings.Join(written, "")); err != nil || info.Size() < int64(t.size)*1_000_000 {
		return nil, fmt.Errorf("it wrote no whole transcript: %.500s", o.stdout)
	}
	return o.figures, os.RemoveAll(dumps)
}
