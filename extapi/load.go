package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glrs/runtime"
)

// load makes the suite hold the first candidate of each name. An extension is
// set up beside the one that it replaces, which goes only if that succeeds.
// One that has not changed is left running, unless afresh and it has not asked to survive.
func (s *suite) load(ctx context.Context, found []*candidate, afresh, quietly bool) {
	before := s.all()
	s.mu.Lock()
	s.found, s.refused = found, nil
	s.mu.Unlock()
	for _, e := range before {
		e.leaving.Store(afresh || !slices.Contains(found, e.candidate))
	}

	taken := map[string]bool{}
	var absent []*candidate
	for _, c := range found {
		if taken[c.Name] {
			continue
		}
		last := s.named(c.Name)
		if c.untrusted() && (afresh || last == nil || last.Origin() != c.Origin()) {
			absent = append(absent, c)
			continue
		}
		taken[c.Name] = true
		if c.err() == nil && (last == nil || afresh && !last.survives.Load() || last.Origin() != c.Origin() || last.version != c.version) {
			err := s.add(ctx, c)
			if errors.Is(err, runtime.ErrStopped) || s.host.ctx.Err() != nil || ctx.Err() != nil && s.host.present() == nil {
				return
			}
			if err == nil {
				s.replaced(last, c.Name, quietly)
				continue
			}
			c.fail(err)
		}
		if last == nil {
			absent = append(absent, c)
		} else {
			last.leaving.Store(false)
		}
		s.reportFault(c, last)
	}

	for _, e := range before {
		if !taken[e.Name] {
			s.dismiss(e, afresh)
		}
	}
	s.accountForGuards(absent)
}

// add sets an extension up. If that fails, nothing of it stays.
func (s *suite) add(ctx context.Context, c *candidate) error {
	e := &extension{
		candidate: c, host: s.host, suite: s, rt: s.rt, scope: s.rt.NewScope(c.Name),
	}
	s.mu.Lock()
	at := len(s.extensions)
	for at > 0 && s.extensions[at-1].Rank > e.Rank {
		at--
	}
	s.extensions = slices.Insert(slices.Clip(s.extensions), at, e)
	s.mu.Unlock()
	err := e.setUp(ctx)
	if flags := s.host.flags.Load(); err == nil && flags != nil {
		// A flag may be what makes a guard strict, so a new version must take it too.
		err = s.runFlags(ctx, *flags, e)
	}
	if err != nil {
		s.remove(e)
	}
	e.ready.Store(err == nil)
	return err
}

func (s *suite) remove(e *extension) {
	e.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.extensions = slices.DeleteFunc(slices.Clone(s.extensions), func(other *extension) bool { return other == e })
	s.lingering = slices.DeleteFunc(append(s.lingering, e), func(e *extension) bool { return e.scope.Context().Err() != nil })
}

// named returns the extension that has a name, or nil.
func (s *suite) named(name string) *extension {
	for _, e := range s.all() {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// replaced takes away last, if there is one, now that another has its name.
func (s *suite) replaced(last *extension, name string, quietly bool) {
	verb := "loaded"
	if last != nil {
		verb = "reloaded"
		s.remove(last)
	}
	if !quietly {
		if e := s.named(name); e.loaded().Contributed != "" {
			verb += " (" + e.loaded().Contributed + ")"
		}
		s.host.announce(name, verb, nil)
	}
}

// dismiss unloads an extension whose file is gone. A guard must not go by
// accident, as in the middle of a save or a checkout, so it waits for a reload.
func (s *suite) dismiss(e *extension, afresh bool) {
	switch {
	case afresh:
		s.remove(e)
	case e.duty() == noDuty:
		s.remove(e)
		s.host.announce(e.Name, "unloaded", nil)
	default:
		e.leaving.Store(false)
		e.report("stays until /reload", errors.New("its file is gone, but it guards tool calls or requests"))
	}
}

// reportFault tells once why a candidate is not running. last runs in its place, or is nil.
func (s *suite) reportFault(c *candidate, last *extension) {
	if c.err() == nil || c.untrusted() || s.refusal() != nil || c.told.Swap(true) {
		return
	}
	what := "not loaded"
	if last != nil {
		what = "not reloaded, and the last good version stays"
	}
	s.host.announce(c.Name, what, c.err())
}

// start gives the session to the extensions that do not have it yet.
func (s *suite) start(ctx context.Context, reason string) {
	// The MCP servers that an extension has not asked for again by then have no user left.
	defer func() { s.host.servers.Keep(s.all()) }()
	var fresh []*extension
	for _, e := range s.all() {
		if e.ready.Load() && !e.started.Swap(true) {
			fresh = append(fresh, e)
		}
	}
	for _, handler := range s.handlers[sessionStart].all() {
		if !slices.Contains(fresh, handler.ext) {
			continue
		}
		if err := handler.value.patiently(ctx, nil, fields{"root": s.host.Places.Root, "reason": reason}); err != nil {
			handler.ext.report(sessionStart.handler(), err)
		}
	}
}

// stuck replaces a suite whose runtime the watchdog gave up on, leaving the culprit out.
func (s *suite) stuck(scope *runtime.Scope, err error) {
	h := s.host
	if culprit := s.owner(scope); culprit == nil {
		h.warn(fmt.Errorf("the extensions were stopped: %w", err))
	} else {
		culprit.fail(errWasStopped)
		culprit.told.Store(true)
		culprit.ready.Store(false)
		h.announce(culprit.Name, "stopped and unloaded", err)
	}
	if !h.bury(s) {
		return
	}
	go func() {
		if err := h.change(h.ctx, s, s.candidates(), false); err != nil && h.ctx.Err() == nil {
			h.warn(err)
		}
		if h.started.Load() {
			h.suite().start(h.ctx, "reload")
		}
	}()
}

// successor returns a new suite with the versions that ran well in a dead one.
func (s *suite) successor(ctx context.Context) *suite {
	s.rt.Close()
	next := s.host.newSuite()
	next.found = s.candidates()
	for _, e := range s.all() {
		if e.ready.Load() {
			// One that fails now is tried again, and reported, by load.
			_ = next.add(ctx, e.candidate)
		}
	}
	return next
}
