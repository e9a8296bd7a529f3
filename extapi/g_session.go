package extapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/internal/aisdk"
)

func sessionMembers() group {
	return group{
		"session": inSession(func(c call) any { return sessionInfo(c.host.Agent.Log()) }),
		"appendEntry": inSession(func(c call) any {
			c.host.Agent.Record(&session.Entry{
				Type: session.Custom, Custom: c.arg(0, "type").Str(), Data: c.arg(1, "data").JSON(),
			})
			return nil
		}),
		"history": inSession(func(c call) any {
			if finished := c.host.finished.Load(); finished != nil {
				return aisdk.Messages(*finished)
			}
			return aisdk.Messages(c.host.Agent.Log().Messages())
		}),
		"setSessionName": inSession(func(c call) any {
			e := &session.Entry{Type: session.Title}
			e.Text = strings.TrimSpace(text.OneLine(c.arg(0, "title").Str()))
			c.host.Agent.Record(e)
			return nil
		}),
		"setLabel": inSession(func(c call) any {
			data, err := json.Marshal(fields{"event": c.arg(0, "event").Int(), "label": c.arg(1, "label").Str()})
			c.check(err)
			c.host.Agent.Record(&session.Entry{Type: session.Custom, Custom: "glrs:label", Data: data})
			return nil
		}),
		"log": method(readLog),
		"notice": inSession(func(c call) any {
			about := c.arg(1, "about")
			e := &session.Entry{Type: session.Notice, Custom: about.Field("type").StrOr(""), Data: about.Field("data").JSON()}
			e.Text = c.arg(0, "text").Str()
			c.suite.attended().agent.Record(e)
			return nil
		}),
		"forkSession":   inSession(forkSession),
		"switchSession": inSession(switchSession),
		"entries": inSession(func(c call) any {
			custom, found := c.arg(0, "type").Str(), []json.RawMessage{}
			entries := c.host.Agent.Log().Entries()
			for i := range entries.Len() {
				if entries.IsCustom(i, custom) {
					e, err := entries.At(i)
					c.check(err)
					found = append(found, e.Data)
				}
			}
			return found
		}),
	}
}

func sessionInfo(log *session.Log) fields {
	return fields{
		"id": log.ID, "file": log.Path(), "title": log.Summary().Name(),
		"events": log.Entries().Len(), "createdAt": log.At, "turns": log.Summary().Turns,
	}
}

func forkSession(c call) any {
	log := c.host.Agent.Log()
	entries, about := log.Entries(), fields{"id": log.ID}
	if at := c.arg(0, "at"); !at.Missing() {
		if at.Int() < 0 {
			at.MustBe("0 or more")
		}
		entries, about["at"] = entries.Before(at.Int()), at.Int()
	}
	return c.rt.Async(func(ctx context.Context) (any, error) {
		if log.Path() == "" {
			return nil, errors.New("a conversation that is not recorded cannot be forked")
		}
		if permitted, err := c.suite.permits(ctx, beforeFork, about); err != nil {
			return nil, err
		} else if !permitted {
			return nil, errors.New("an extension cancelled the fork")
		}
		all, err := entries.All()
		if err != nil {
			return nil, err
		}
		fork, err := c.host.Sessions().Fork(c.host.Places.Root, all)
		if err != nil {
			return nil, err
		}
		if err := c.host.snapshots().Share(fork.ID); err != nil {
			c.host.warn(fmt.Errorf("the fork cannot take back earlier changes to files: %w", err))
		}
		return sessionInfo(fork), nil
	})
}

func switchSession(c call) any {
	id := c.arg(0, "id").StrOr("")
	return c.rt.Async(func(ctx context.Context) (any, error) { return c.suite.switchTo(ctx, id) })
}

// switchTo moves the conversation to a stored session, or with no id to a new one. No turn starts
// before extensions have been told, so they can bring their own state along.
func (s *suite) switchTo(ctx context.Context, id string) (switched bool, err error) {
	h := s.host
	held, done, busy := h.Agent.Hold(ctx, "switching")
	if busy != nil {
		return false, nil //nolint:nilerr // being busy is an answer
	}
	defer done()
	var log *session.Log
	switch {
	case id == h.Agent.Log().ID:
		return true, nil
	case id == "" && h.options.NoSession:
		log = session.New(h.Places.Root)
	case id == "":
		log = h.Sessions().Create(h.Places.Root)
	default:
		if log, err = h.Sessions().Open(id); err != nil {
			return false, err
		}
	}
	about := fields{"from": h.Agent.Log().ID, "to": log.ID}
	if permitted, err := s.permits(held, beforeSwitch, about); !permitted {
		if err != nil {
			h.warn(err)
		}
		return false, log.Close()
	}

	if past := log.Summary(); s.knows(past.Model) {
		h.choice.Store(&choice{past.Model, past.Variant})
	} else if active, err := s.model(); err == nil {
		h.choice.Store(&choice{active.Label, active.Variant})
	}
	if err := h.Agent.Switch(log).Close(); err != nil {
		h.warn(err)
	}
	h.reviewLog(log)
	s.tell(ctx, sessionSwitch, about)
	return true, nil
}
