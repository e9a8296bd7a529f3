package extapi

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
)

// diagnosticMembers read back what has happened.
func diagnosticMembers() group {
	return group{
		"lastCall": inSession(func(c call) any {
			if last := c.host.lastCall.Load(); last != nil {
				return last.describe(c.suite)
			}
			return null
		}),
		"dump":     method(dump),
		"version":  property(func(*extension) any { return fields{"glrs": Version(), "go": runtime.Version()} }),
		"debugLog": method(func(c call) any { return append([]string{}, c.host.Debug.Lines()...) }),
	}
}

// A modelCall is a step's request and, once it has ended, its reply or its error.
type modelCall struct {
	request model.Request
	reply   *model.Reply
	err     error
}

// describe is for the loop only. The messages are converted only if they are read.
func (m *modelCall) describe(s *suite) goja.Value {
	about := fields{}
	if m.err != nil {
		about["error"] = m.err.Error()
	} else if m.reply != nil {
		about["reply"] = struct {
			*model.Message
			Usage model.Usage `json:"usage"`
			Cut   string      `json:"cut,omitempty"`
		}{&m.reply.Message, m.reply.Usage, m.reply.Cut}
	}
	return s.withLazy(about, "request", func() any { return s.withMessages(m.request, "messages", m.request.Messages) })
}

// diagnose writes to the debug log how the conversation goes, and none of its words.
func (h *Host) diagnose(e core.Event) {
	switch e := e.(type) {
	case core.Printed:
		if e.Problem {
			h.Debug.Printf("%s", strings.TrimSuffix(text.Plain(e.Lines), "\n"))
		}
	case core.Retrying:
		h.Debug.Printf("retry %d in %d ms: %s", e.Attempt, e.WaitMs, e.Reason)
	case core.TurnEnded:
		h.Debug.Printf("turn %s %s", e.Outcome, e.Error)
	case core.Logged:
		if e.Type == session.Tool {
			h.Debug.Printf("tool %s: %d ms, %d bytes, failed: %t", e.Tool, e.ElapsedMs, len(e.Text), e.Failed)
		} else if e.Type == session.Assistant && e.Usage != nil {
			h.Debug.Printf("model %s: %d ms, %d tokens in, %d out", e.Model, e.ElapsedMs, e.Usage.Input, e.Usage.Output)
		}
	}
}

// Version is that of this build of glrs.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "unknown"
}
