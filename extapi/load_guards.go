package extapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"glrs/core/files"
	"glrs/core/text"
	"glrs/extapi/discover"
)

// gate is the extension that counts as a guard even if it has never loaded. Go must
// know it by name, since an extension that is broken cannot speak for itself.
const gate = "approvals"

// A duty is what an extension stands guard over. The greater includes the lesser.
type duty int

const (
	noDuty duty = iota
	overCalls
	overRequests
)

// duties are those of the events whose handlers can block or redact. One that has so
// far changed nothing counts too, as a redactor may not have met a secret yet.
var duties = [eventCount]duty{
	toolCall: overCalls, toolEnd: overCalls,
	userInput: overRequests, stepContext: overRequests, beforeProviderRequest: overRequests,
}

// lostGuards are the extensions that had a duty when they last loaded, and have
// not loaded now. What they guarded does not happen until the user agrees.
type lostGuards struct {
	mu    sync.Mutex
	names []string
	duty  duty
}

func (l *lostGuards) set(names []string, greatest duty) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.names, l.duty = names, greatest
}

// err says why what needs a duty done may not go ahead.
func (l *lostGuards) err(needed duty) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.duty < needed {
		return nil
	}
	what := "no tool may run, as an extension that guards tool calls"
	if l.duty == overRequests {
		what = "nothing may go to a model, as an extension that checks what is sent"
	}
	return fmt.Errorf("%s is not loaded: %s. Mend or trust it, or list it in extensions.disable", what, strings.Join(l.names, ", "))
}

// accountForGuards notes on disk which extensions guard, and finds the lost
// ones among those that are absent.
func (s *suite) accountForGuards(absent []*candidate) {
	var lost []string
	greatest := noDuty
	for _, c := range absent {
		had := markedDuty(s.host.guardMark(c.Source))
		if c.Name == gate && !c.untrusted() {
			had = max(had, overCalls)
		}
		if had != noDuty {
			lost, greatest = append(lost, c.Name), max(greatest, had)
		}
	}
	s.lost.set(lost, greatest)
	for _, e := range s.all() {
		e.markGuard()
	}
}

// addGuard registers a guard, a filter, or a handler that has a duty.
func (c call) addGuard(to *registry[callback], guard callback) (remove func()) {
	remove = to.add(c.extension, guard)
	if c.ready.Load() && !c.leaving.Load() {
		c.markGuard()
	}
	return remove
}

// duty returns the greatest that the extension has taken on.
func (e *extension) duty() duty {
	greatest := noDuty
	if e.suite.guards.count(e)+e.suite.filters.count(e) > 0 {
		greatest = overCalls
	}
	for ev, its := range duties {
		if its > greatest && e.suite.handlers[ev].count(e) > 0 {
			greatest = its
		}
	}
	return greatest
}

// markGuard records the extension's duty, for a run in which it fails to load.
func (e *extension) markGuard() {
	if e.FirstParty() {
		return
	}
	mark, now := e.host.guardMark(e.Source), e.duty()
	var err error
	switch now {
	case markedDuty(mark):
	case noDuty:
		err = os.Remove(mark)
	default:
		err = files.Write(mark, fmt.Appendln(nil, now, e.Origin()), 0o600)
	}
	if err != nil {
		e.report("cannot record whether it guards", err)
	}
}

// markedDuty reads a mark. One that cannot be understood stands for the greatest duty.
func markedDuty(mark string) duty {
	if _, err := os.Stat(mark); err != nil {
		return noDuty
	}
	marked := overRequests
	content, _ := os.ReadFile(mark)
	_, _ = fmt.Sscan(string(content), &marked)
	return marked
}

func (h *Host) guardMark(src discover.Source) string {
	sum := sha256.Sum256([]byte(src.Origin()))
	return filepath.Join(h.Places.Data, "guards", fmt.Sprintf("%x", sum[:12]))
}

// withoutLostGuards returns nil if no guard with the duty is lost, or the user agrees to go on.
func (s *suite) withoutLostGuards(ctx context.Context, needed duty) error {
	lost := s.lost.err(needed)
	if lost == nil {
		return nil
	}
	if s.host.surface == nil {
		s.host.exitCode.Store(2)
		return lost
	}
	why := text.Lines(lost.Error(), text.Warning)
	if !s.host.agrees(ctx, "Go on without a guard?", why, "No, refuse this", "Yes, until the next reload") {
		return lost
	}
	s.lost.set(nil, noDuty)
	return nil
}
