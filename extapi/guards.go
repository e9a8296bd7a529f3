package extapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"glrs/core/text"
)

// gate is the extension that counts as a guard even if it has never loaded.
const gate = "approvals"

// lostGuards are the extensions that guarded tool calls when they last loaded,
// and have not loaded now. No tool runs without them until the user agrees.
type lostGuards struct {
	mu    sync.Mutex
	names []string
}

func (l *lostGuards) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.names) == 0 {
		return nil
	}
	return fmt.Errorf("no tool may run, as an extension that guards tool calls is not loaded: %s. "+
		"Mend or trust it, or list it in extensions.disable", strings.Join(l.names, ", "))
}

// accountForGuards notes on disk which extensions guard, and finds the lost
// ones among those that are absent.
func (s *suite) accountForGuards(absent []*candidate) {
	var lost []string
	for _, c := range absent {
		if isFile(s.host.guardMark(c.source)) || c.name == gate && !c.untrusted() {
			lost = append(lost, c.name)
		}
	}
	s.lost.mu.Lock()
	s.lost.names = lost
	s.lost.mu.Unlock()
	for _, e := range s.all() {
		e.markGuard()
	}
}

// addGuard registers a guard, a filter, or a handler that can block calls.
func (c call) addGuard(to *registry[callback], guard callback) (remove func()) {
	remove = to.add(c.extension, guard)
	if c.ready.Load() && !c.leaving.Load() {
		c.markGuard()
	}
	return remove
}

// guards reports whether the extension can block tool calls.
func (e *extension) guards() bool {
	return e.suite.guards.count(e)+e.suite.handlers[toolCall].count(e) > 0
}

// markGuard records whether the extension guards or filters tools, for a run in
// which it fails to load. Most tool_end handlers only watch, so one counts from
// the time that it first takes something out of a result.
func (e *extension) markGuard() {
	if e.firstParty() {
		return
	}
	mark := e.host.guardMark(e.source)
	marked := isFile(mark)
	guards := e.guards() || e.suite.filters.count(e) > 0 ||
		(marked || e.redacted.Load()) && e.suite.handlers[toolEnd].count(e) > 0
	var err error
	switch {
	case marked && !guards:
		err = os.Remove(mark)
	case guards && !marked:
		if err = os.MkdirAll(filepath.Dir(mark), 0o700); err == nil {
			err = os.WriteFile(mark, []byte(e.origin()+"\n"), 0o600)
		}
	}
	if err != nil {
		e.report("cannot record whether it guards", err)
	}
}

func (h *Host) guardMark(src source) string {
	sum := sha256.Sum256([]byte(src.origin()))
	return filepath.Join(h.Places.Data, "guards", fmt.Sprintf("%x", sum[:12]))
}

// withoutLostGuards returns nil if no guard is lost, or the user agrees to go on.
func (s *suite) withoutLostGuards(ctx context.Context) error {
	lost := s.lost.err()
	if lost == nil {
		return nil
	}
	if s.host.surface == nil {
		s.host.exitCode.Store(2)
		return lost
	}
	answer, _ := s.host.ask(ctx, Question{
		Title: "Run tools without a guard?",
		Body:  text.Lines(lost.Error(), text.Warning),
		Choices: []Choice{
			{Value: "no", Label: "No, refuse this call", Key: "n", Effect: Denies},
			{Value: "yes", Label: "Yes, until the next reload", Key: "y", Effect: Allows},
		},
	})
	if answer == nil || answer.Value != "yes" {
		return lost
	}
	s.lost.mu.Lock()
	defer s.lost.mu.Unlock()
	s.lost.names = nil
	return nil
}
