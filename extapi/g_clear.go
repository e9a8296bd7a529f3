package extapi

import (
	"context"
	"errors"
	"fmt"

	"glrs/core"
	"glrs/core/session"
	"glrs/extapi/internal/arg"
)

// clearMembers end or take back what the model remembers.
func clearMembers() group {
	return group{
		"clear": inSession(func(c call) any {
			agent := c.host.Agent
			_, done, ok := c.host.holdAll(c.host.ctx)
			if !ok {
				return "busy"
			}
			defer done()
			if len(agent.Log().Messages()) == 0 {
				return "empty"
			}
			agent.Record(&session.Entry{Type: session.Cleared})
			return "cleared"
		}),
		"rewind": inSession(rewind),
		"erase": inSession(func(c call) any {
			return c.rt.Async(func(ctx context.Context) (any, error) {
				ctx, done, ok := c.host.holdAll(ctx)
				if !ok {
					return "busy", nil
				}
				defer done()
				return "cleared", c.suite.erase(ctx)
			})
		}),
	}
}

func rewind(c call) any {
	agent, index := c.host.Agent, c.arg(0, "index").Int()
	return c.rt.Async(func(ctx context.Context) (any, error) {
		ctx, done, err := agent.Hold(ctx, "rewinding")
		if err != nil {
			return false, nil
		}
		defer done()
		back, err := agent.Log().Rewind(index)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.member, err)
		}
		agent.Record(back)
		agent.Publish(core.Switched{ID: agent.Log().ID, Rewound: true})
		c.suite.tell(ctx, sessionRewind, fields{"index": index})
		return true, nil
	})
}

// holdAll holds the conversation, unless anything runs or waits, even in a held queue.
func (h *Host) holdAll(ctx context.Context) (held context.Context, done func(), ok bool) {
	if h.Agent.Pending() > 0 {
		return nil, nil, false
	}
	held, done, err := h.Agent.Hold(ctx, "clearing")
	return held, done, err == nil
}

// erase removes the conversation from every place where the host keeps it. A
// handler that fails is reported, and does not keep the rest from going.
func (s *suite) erase(ctx context.Context) error {
	// A label points at an entry that will be gone.
	h, drop := s.host, []string{"glrs:label"}
	s.gather(ctx, sessionErase, fields{}, func(result arg.Value) {
		for _, custom := range result.Items() {
			drop = append(drop, custom.Str())
		}
	})
	if ctx.Err() != nil {
		return errors.New("it was interrupted, and the conversation is still there")
	}
	log := h.Agent.Log()
	if err := log.Erase(drop); err != nil {
		return err
	}
	h.lastCall.Store(nil)
	h.Debug.Reset()
	h.Agent.Switch(log)
	return errors.Join(h.Sessions().Unlist(log.ID), h.Prompts.Forget(log.ID))
}
