package extapi

import (
	"context"
	"strings"
	"time"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/internal/aisdk"
	"glrs/extapi/internal/arg"
)

// An event is something that g.on can subscribe to.
type event int

const (
	projectTrust event = iota
	sessionStart
	sessionShutdown
	sessionEnd
	sessionErase
	sessionDelete
	userInput
	userBash
	turnStart
	beforeAgentStart
	agentStart
	beforeRequest
	beforeStep
	contextOverflow
	stepContext
	beforeProviderRequest
	afterProviderResponse
	messageDelta
	reasoningEnd
	stepUsage
	toolCall
	toolStart
	toolEnd
	agentEnd
	turnEnd
	agentIdle
	turnError
	modelSelect
	beforeCompact
	compacted
	beforeFork
	beforeSwitch
	sessionSwitch
	sessionRewind
	eventCount
)

var eventNames = [eventCount]string{
	projectTrust:          "project_trust",
	sessionStart:          "session_start",
	sessionShutdown:       "session_shutdown",
	sessionEnd:            "session_end",
	sessionErase:          "session_erase",
	sessionDelete:         "session_delete",
	userBash:              "user_bash",
	userInput:             "input",
	turnStart:             "turn_start",
	beforeAgentStart:      "before_agent_start",
	agentStart:            "agent_start",
	beforeRequest:         "before_request",
	beforeStep:            "before_step",
	contextOverflow:       "overflow",
	stepContext:           "context",
	beforeProviderRequest: "before_provider_request",
	afterProviderResponse: "after_provider_response",
	messageDelta:          "message",
	reasoningEnd:          "reasoning",
	stepUsage:             "usage",
	toolCall:              "tool_call",
	toolStart:             "tool_start",
	toolEnd:               "tool_end",
	agentEnd:              "agent_end",
	turnEnd:               "turn_end",
	agentIdle:             "idle",
	turnError:             "error",
	modelSelect:           "model_select",
	beforeCompact:         "session_before_compact",
	compacted:             "compact",
	beforeFork:            "session_before_fork",
	beforeSwitch:          "session_before_switch",
	sessionSwitch:         "session_switch",
	sessionRewind:         "session_rewind",
}

func (ev event) handler() string { return eventNames[ev] + " handler failed" }

// handled reports whether anything listens, so that an event need not be built.
func (s *suite) handled(ev event) bool { return len(s.handlers[ev].all()) > 0 }

// withLazy gives an event's payload a large field that is converted only if a
// handler reads it. It is for the loop only.
func (s *suite) withLazy(payload any, key string, value func() any) goja.Value {
	return s.lazily(payload, key, value).payload
}

// A lazyField is such a field.
type lazyField struct {
	payload *goja.Object
	// touched is its value as the handler left it, or nil if it was never read or set.
	touched goja.Value
}

func (s *suite) lazily(payload any, key string, value func() any) *lazyField {
	f := &lazyField{payload: s.rt.Value(payload).(*goja.Object)}
	get := s.rt.Func(func(goja.FunctionCall) goja.Value {
		if f.touched == nil {
			f.touched = s.rt.Value(value())
		}
		return f.touched
	})
	set := s.rt.Func(func(js goja.FunctionCall) goja.Value { f.touched = js.Argument(0); return nil })
	_ = f.payload.DefineAccessorProperty(key, get, set, goja.FLAG_TRUE, goja.FLAG_TRUE)
	return f
}

// consult puts an event to its handlers in order, until answer says that the
// matter is settled. payload and answer run on the loop, so each handler sees
// what the earlier ones changed. A handler that fails ends it with an error,
// and the caller must then refuse what it was about to do.
func (s *suite) consult(ctx context.Context, ev event, payload func() any, answer func(result arg.Value) (settled bool)) error {
	for _, handler := range s.handlers[ev].all() {
		settled := false
		err := handler.value.patiently(ctx, func(result arg.Value) { settled = answer(result) },
			func() goja.Value { return s.rt.Value(payload()) })
		if err != nil {
			return handler.ext.blame(ev.handler(), err)
		}
		if settled {
			break
		}
	}
	return nil
}

// permits reports whether no handler of an event answers false.
func (s *suite) permits(ctx context.Context, ev event, payload fields) (bool, error) {
	vetoed := false
	err := s.consult(ctx, ev, func() any { return payload }, func(result arg.Value) bool {
		vetoed = result.IsFalse()
		return vetoed
	})
	return err == nil && !vetoed, err
}

// tell gives an event to its handlers in order, and waits for each. One that
// fails is reported, and the others still run.
func (s *suite) tell(ctx context.Context, ev event, payload any) { s.gather(ctx, ev, payload, nil) }

// gather is tell, and has read take each handler's result on the loop.
func (s *suite) gather(ctx context.Context, ev event, payload any, read func(result arg.Value)) {
	for _, handler := range s.handlers[ev].all() {
		if err := handler.value.patiently(ctx, read, payload); err != nil {
			handler.ext.report(ev.handler(), err)
		}
	}
}

// notify is tell without the waiting.
func (s *suite) notify(ev event, payload any) {
	for _, handler := range s.handlers[ev].all() {
		s.notified.Store(true)
		handler.ext.scope.Post(func() {
			if _, err := handler.value.now(payload); err != nil {
				handler.ext.report(ev.handler(), err)
			}
		})
	}
}

// observe passes the agent's events on to the handlers that only watch.
func (h *Host) observe(e core.Event) {
	s := h.present()
	if s == nil {
		return
	}
	switch e := e.(type) {
	case core.StepStarted, core.Retrying:
		h.thought.text.Reset()
	case core.Delta:
		if !e.Reasoning {
			h.thought.end(s)
		} else if s.handled(reasoningEnd) {
			h.thought.add(e.Text)
		}
		if s.handled(messageDelta) {
			kind := "text"
			if e.Reasoning {
				kind = "reasoning"
			}
			s.notify(messageDelta, fields{"kind": kind, "text": e.Text})
		}
	case core.Logged:
		if e.Type != session.Assistant {
			return
		}
		h.thought.end(s)
		if e.Usage != nil {
			s.notify(stepUsage, usageOf(e.Usage))
		}
	}
}

func usageOf(u *model.Usage) fields {
	usage := fields{"input": u.Input, "output": u.Output, "cached": u.Cached, "contextTokens": u.Input}
	if u.Cost > 0 {
		usage["cost"] = u.Cost
	}
	return usage
}

// A thought is the stretch of reasoning that is being streamed. It belongs to observe.
type thought struct {
	text  strings.Builder
	began time.Time
}

func (t *thought) add(delta string) {
	if t.text.Len() == 0 {
		t.began = time.Now()
	}
	t.text.WriteString(delta)
}

func (t *thought) end(s *suite) {
	if strings.TrimSpace(t.text.String()) != "" {
		s.notify(reasoningEnd, fields{"text": t.text.String(), "elapsedMs": time.Since(t.began).Milliseconds()})
	}
	t.text.Reset()
}

// withMessages gives an event's payload a list of messages. It is for the loop only.
func (s *suite) withMessages(payload any, key string, history []*model.Message) goja.Value {
	return s.withLazy(payload, key, func() any { return aisdk.Messages(history) })
}
