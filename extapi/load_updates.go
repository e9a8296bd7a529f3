package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"glrs/core"
	"glrs/core/text"
)

// enter is hold for a part of a turn, which first lets a waiting update go ahead.
func (h *Host) enter(ctx context.Context) (release func()) {
	if h.reloadDue.Load() {
		h.catchUp(ctx)
	} else if !h.held() {
		_ = h.alone(ctx, func() error { return nil })
	}
	return h.hold()
}

// change loads candidates into s, or into a new suite if s is nil or dies, and
// puts that in force. The error is for a config that an extension refuses.
func (h *Host) change(ctx context.Context, s *suite, found []*candidate, afresh bool) error {
	if s == nil {
		s = h.newSuite()
	}
	quietly := afresh
	for {
		if s.dead.Load() {
			s, afresh = s.successor(ctx), false
		}
		s.load(ctx, found, afresh, quietly)
		if h.commit(s, h.ctx.Err() != nil) {
			break
		}
	}
	if h.screen() != nil {
		s.scope.Post(func() {
			s.renderers.number = 0 // the screen draws its transcript anew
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
