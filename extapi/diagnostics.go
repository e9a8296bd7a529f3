package extapi

import (
	"slices"
	"strings"

	"glrs/core"
	"glrs/core/debuglog"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
)

// diagnosticMembers read back what has happened.
func diagnosticMembers() group {
	return group{
		"log": inSession(func(c call) any {
			var types []session.Type
			c.arg(0, "types").decodeIfGiven(&types)
			return slices.DeleteFunc(append([]*session.Entry{}, c.host.Agent.Log().Entries()...), func(e *session.Entry) bool {
				return types != nil && !slices.Contains(types, e.Type)
			})
		}),
		"lastCall": inSession(func(c call) any {
			if last := c.host.lastCall.Load(); last != nil {
				return last.describe()
			}
			return null
		}),
		"debugLog": method(func(call) any { return append([]string{}, debuglog.Lines()...) }),
	}
}

// A modelCall is a step's request and, once it has ended, its reply or its error.
type modelCall struct {
	request model.Request
	reply   *model.Reply
	err     error
}

func (m *modelCall) describe() fields {
	about := fields{"request": struct {
		model.Request
		Messages []message `json:"messages"`
	}{m.request, messagesOf(m.request.Messages)}}
	if m.err != nil {
		about["error"] = m.err.Error()
	} else if m.reply != nil {
		about["reply"] = struct {
			*model.Message
			Usage model.Usage `json:"usage"`
			Cut   string      `json:"cut,omitempty"`
		}{&m.reply.Message, m.reply.Usage, m.reply.Cut}
	}
	return about
}

// diagnose writes to the debug log how the conversation goes, and none of its words.
func diagnose(e core.Event) {
	switch e := e.(type) {
	case core.Printed:
		if e.Problem {
			debuglog.Printf("%s", strings.TrimSuffix(text.Plain(e.Lines), "\n"))
		}
	case core.Retrying:
		debuglog.Printf("retry %d in %d ms: %s", e.Attempt, e.WaitMs, e.Reason)
	case core.TurnEnded:
		debuglog.Printf("turn %s %s", e.Outcome, e.Error)
	case core.Logged:
		if e.Type == session.Tool {
			debuglog.Printf("tool %s: %d ms, %d bytes, failed: %t", e.Tool, e.ElapsedMs, len(e.Text), e.Failed)
		} else if e.Type == session.Assistant && e.Usage != nil {
			debuglog.Printf("model %s: %d ms, %d tokens in, %d out", e.Model, e.ElapsedMs, e.Usage.Input, e.Usage.Output)
		}
	}
}
