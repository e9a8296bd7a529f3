package tui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/cmd/glrs/internal/tui/transcript"
	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/ui"
)

const (
	longTurn     = 10 * time.Second
	spinnerFrame = 125 * time.Millisecond
	queueRows    = 4
)

// status is what the conversation is doing, and what it has spent.
type status struct {
	ui.Activity
	began   time.Time
	retry   string
	queue   core.QueueChanged
	ticking bool

	model   string
	window  int
	summary session.Summary
}

func (s *status) apply(event core.Event) {
	switch e := event.(type) {
	case core.TurnStarted:
		s.enter("sending")
	case core.StepStarted:
		s.enter("waiting")
	case core.Delta:
		if e.Reasoning {
			s.enter("thinking")
		} else {
			s.enter("writing")
		}
	case core.Retrying:
		s.enter("waiting")
		s.retry = fmt.Sprintf("Retry %d: %s", e.Attempt, text.Flat(e.Reason))
	case core.ToolStarted:
		s.enter("")
	case core.Working:
		if s.Busy {
			s.enter(cmp.Or(e.Phase, "waiting"))
		} else if e.Phase != "" {
			s.enter(e.Phase)
		}
	case core.QueueChanged:
		s.queue, s.Queued = e, len(e.Waiting)
	case core.Idle:
		s.Busy, s.Phase = false, ""
	}
}

func (s *status) enter(phase string) {
	if !s.Busy {
		s.began = time.Now()
	}
	if !s.Busy || phase != s.Phase {
		s.Since = time.Now()
	}
	s.Busy, s.Phase, s.retry = true, phase, ""
}

// refresh reads what the status line says of the model and its use.
func (m *model) refresh() {
	info, _ := m.host.Model() // with no model, the label is empty
	m.status.model, m.status.window = strings.TrimSpace(text.Clean(info.Label+" "+info.Variant)), info.Context
	m.status.summary = m.host.Agent.Log().Summary()
	m.transcript.Variant = info.Variant
}

// tick keeps the spinner turning, and draws a question once it is armed.
// Nothing ticks while glrs is idle, or waits for the user.
func (m *model) tick() {
	moving := m.status.Busy || len(m.questions.waiting) > 0
	if moving && !m.status.ticking && !m.armed {
		m.status.ticking = true
		time.AfterFunc(spinnerFrame, func() { m.mailbox.post(beat{}) })
	}
}

func (s *status) activity(th *theme.Theme, width int) string {
	spinner, elapsed := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Since(s.began)
	phase := text.Clean(cmp.Or(s.Phase, "working"))
	doing := text.Span{Text: strings.ToUpper(phase[:1]) + phase[1:], Tone: text.Accent}
	if s.retry != "" {
		doing = text.Span{Text: text.Clip(s.retry, width-24), Tone: text.Warning}
	}
	return th.Row(text.Line{
		{Text: string(spinner[int(elapsed/spinnerFrame)%len(spinner)]) + " ", Tone: doing.Tone}, doing,
		{Text: " · " + transcript.Duration(elapsed) + " · esc stops", Tone: text.Muted},
	}, width)
}

// waiting draws the newest of the messages that wait.
func (s *status) waiting(th *theme.Theme, width int) (rows []string) {
	if s.Queued == 0 {
		return nil
	}
	for _, in := range s.queue.Waiting[max(0, s.Queued-queueRows):] {
		kind := "  queued  "
		if in.Steer {
			kind = "  steers  "
		}
		first, _, _ := strings.Cut(cmp.Or(in.Label, in.Text), "\n")
		rows = append(rows, th.Row(text.Line{{Text: kind, Tone: text.Highlight}, {Text: text.Clean(first)}}, width))
	}
	hint := fmt.Sprintf("  %d waiting · alt+↑ takes the last back", s.Queued)
	if s.queue.Held {
		hint = fmt.Sprintf("  %d held · enter goes on · alt+↑ takes the last back", s.Queued)
	}
	return append(rows, th.Paint(text.Muted, hint))
}

// line draws the status line. The hint at its right shows only if there is room.
func (s *status) line(th *theme.Theme, segments []string, hint string, width int) string {
	parts := []string{th.Paint(text.Highlight, cmp.Or(s.model, "no model"))}
	if meter := s.meter(th); meter != "" {
		parts = append(parts, meter)
	}
	if last := s.summary.Last; last != nil && last.Cached > 0 {
		parts = append(parts, th.Paint(text.Muted, fmt.Sprintf("%d%% cached", last.Cached*100/max(last.Input, last.Cached))))
	}
	if cost := s.summary.Total.Cost; cost >= 0.01 {
		parts = append(parts, th.Paint(text.Muted, fmt.Sprintf("$%.2f", cost)))
	} else if cost > 0 {
		parts = append(parts, th.Paint(text.Muted, "<$0.01"))
	}
	for _, segment := range segments {
		parts = append(parts, th.Paint(text.Muted, segment))
	}
	return theme.Spread("  "+strings.Join(parts, th.Paint(theme.Border, " · ")), th.Paint(text.Muted, hint), width-1)
}

// meter shows how full the context is, or its size where the window is unknown.
func (s *status) meter(th *theme.Theme) string {
	const cells = 8
	last := s.summary.Last
	if last == nil {
		return ""
	}
	used := last.Input + last.Output
	if s.window <= 0 {
		return th.Paint(text.Muted, tokens(used)+" tokens")
	}
	percent, tone := used*100/s.window, text.Success
	if percent >= 90 {
		tone = text.Danger
	} else if percent >= 70 {
		tone = text.Warning
	}
	full := max(0, min((percent*cells+50)/100, cells))
	return th.Paint(tone, strings.Repeat("▰", full)) + th.Paint(theme.Border, strings.Repeat("▱", cells-full)) +
		th.Paint(text.Muted, fmt.Sprintf(" %d%% of %s", percent, tokens(s.window)))
}

func tokens(n int) string {
	switch {
	case n >= 999_500:
		return fmt.Sprintf("%.2gM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.3gk", float64(n/100)/10)
	}
	return fmt.Sprint(n)
}
