package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"glrs/core"
	"glrs/core/text"
)

// Extensions change in place, between the parts of a turn. Whatever must meet
// one set of them from start to end, such as a tool call and its guards, takes
// a [Host.hold]. A change waits until there is no hold, and new holds wait for it.

// updates is the part of a host that puts changes and holds in order.
type updates struct {
	updating  chan struct{} // holds the one update that is under way
	updated   chan struct{} // wakes the watcher after one
	reloadDue atomic.Bool   // the next one is to load everything afresh

	mu       sync.Mutex
	loaded   *suite
	loading  chan struct{} // open while the extensions are changing
	holds    int
	released chan struct{} // open while there are holds
}

// hold keeps the extensions as they are until release is called. Holds may nest.
func (h *Host) hold() (release func()) {
	for h.mu.Lock(); h.loading != nil; h.mu.Lock() {
		h.mu.Unlock()
		h.suite()
	}
	defer h.mu.Unlock()
	if h.holds++; h.holds == 1 {
		h.released = make(chan struct{})
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.holds--; h.holds == 0 {
			close(h.released)
			h.released = nil
		}
	}
}

func (h *Host) held() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.holds > 0
}

// enter is hold for a part of a turn, which first lets a waiting update go ahead.
func (h *Host) enter(ctx context.Context) (release func()) {
	if h.reloadDue.Load() {
		h.catchUp(ctx)
	} else if !h.held() {
		_ = h.alone(ctx, func() error { return nil })
	}
	return h.hold()
}

// alone runs f when no update is under way, and keeps the next one waiting.
func (h *Host) alone(ctx context.Context, f func() error) error {
	select {
	case h.updating <- struct{}{}:
		defer func() { <-h.updating }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await returns the suite once it is neither held nor changing. With claim, it
// is then the caller's to pass to [Host.change].
func (h *Host) await(ctx context.Context, claim bool) (*suite, error) {
	for ctx.Err() == nil {
		h.mu.Lock()
		s, busy := h.loaded, h.loading
		if busy == nil {
			busy = h.released
		}
		if busy == nil && claim {
			h.loading = make(chan struct{})
		}
		h.mu.Unlock()
		if busy == nil {
			return s, nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// change loads candidates into s, or into a new suite if s is nil or dies, and
// puts that in force. The error is for a config that an extension refuses.
func (h *Host) change(ctx context.Context, s *suite, found []*candidate, afresh bool) error {
	if s == nil {
		s = h.newSuite()
	}
	quietly := afresh
	for h.mu.Lock(); ; {
		dead := s.dead
		h.mu.Unlock()
		if dead {
			s, afresh = s.successor(ctx), false
		}
		s.load(ctx, found, afresh, quietly)
		if h.mu.Lock(); !s.dead || h.ctx.Err() != nil {
			break
		}
	}
	h.loaded = s
	close(h.loading)
	h.loading = nil
	h.mu.Unlock()

	if h.screen() != nil {
		s.scope.Post(func() {
			s.renderers.number = 0
			s.paint()
		})
	}
	return errors.Join(s.refusal(), ctx.Err())
}

func (h *Host) install(ctx context.Context, found []*candidate, afresh bool) error {
	s, err := h.await(ctx, true)
	if err != nil {
		return err
	}
	return h.change(ctx, s, found, afresh)
}

// loadAll sets up every extension afresh, and again if the user then trusts more.
func (h *Host) loadAll(ctx context.Context) error {
	for offered := false; ; offered = true {
		found, problems := h.survey(nil)
		for _, problem := range problems {
			h.warn(problem)
		}
		if err := h.install(ctx, found, true); err != nil || offered {
			return err
		}
		if granted, err := h.offerTrust(ctx); !granted || err != nil {
			return err
		}
		if err := h.configure(); err != nil {
			return err
		}
	}
}

// loadChanged sets up the extensions whose files have changed.
func (h *Host) loadChanged(ctx context.Context, s *suite) error {
	known := s.candidates()
	found := h.surveySettled(known)
	if slices.Equal(found, known) {
		return nil
	}
	defer h.rewatch()
	err := h.offerChanged(ctx, found)
	return errors.Join(err, h.install(ctx, found, false))
}

// update brings the extensions into line with the disk, once nothing holds them.
func (h *Host) update(ctx context.Context) error {
	return h.alone(ctx, func() error {
		s, err := h.await(ctx, false)
		if err != nil {
			return err
		}
		if h.reloadDue.Swap(false) {
			defer h.rewatch()
			h.trust.Reread()
			if err = h.configure(); err == nil {
				err = h.loadAll(ctx)
			}
		} else {
			err = h.loadChanged(ctx, s)
		}
		if h.started.Load() {
			h.suite().start(h.ctx, "reload")
		}
		return err
	})
}

// catchUp is update for a caller that must not wait for a hold, as it may be inside one.
func (h *Host) catchUp(ctx context.Context) {
	if !h.held() {
		h.updateOrWarn(ctx)
	}
}

func (h *Host) updateOrWarn(ctx context.Context) {
	if err := h.update(ctx); err != nil && ctx.Err() == nil {
		h.warn(err)
	}
}

// Reload reads the config and every extension afresh, between tool calls. The conversation stays.
func (h *Host) Reload(ctx context.Context) error {
	h.reloadDue.Store(true)
	return h.update(ctx)
}

// announce tells the user what became of an extension, and keeps it for the
// model, whose edit it may have been.
func (h *Host) announce(name, what string, fault error) {
	said := fmt.Sprintf("[extension %s] %s", name, what)
	if fault != nil {
		said += ": " + fault.Error()
		h.warn(errors.New(said))
	} else {
		h.Agent.Publish(core.Printed{Lines: text.Lines(said, text.Muted)})
	}
	h.news.add(said)
}
