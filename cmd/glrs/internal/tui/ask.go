package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"glrs/cmd/glrs/internal/terminal"
	"glrs/cmd/glrs/internal/tui/menu"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
	"glrs/extapi/ui"
)

const (
	// typingPause is how long the user must have stopped typing before a question takes keys.
	typingPause = 1200 * time.Millisecond
	// doubleTap is the gap between a turn's questions, so that a key that bounces answers only one.
	doubleTap = 250 * time.Millisecond
)

// A question waits for the user. Its reply is nil if they dismiss it.
type question struct {
	picker *menu.Picker
	reply  chan *ui.Answer
	// held is a hot key that answers unless another letter follows it.
	held *tea.KeyPressMsg
}

// questions are put one at a time, oldest first.
type questions struct {
	waiting   []*question
	typedAt   time.Time // of the last key that went elsewhere
	notBefore time.Time
}

func (qs *questions) current() *question {
	if len(qs.waiting) == 0 || time.Now().Before(qs.notBefore) {
		return nil
	}
	return qs.waiting[0]
}

// armed returns the question that takes keys. Until the user pauses, what they
// type goes where they meant it to, and so cannot answer.
func (qs *questions) armed() *question {
	if time.Since(qs.typedAt) < typingPause {
		return nil
	}
	return qs.current()
}

func (qs *questions) typed() { qs.typedAt = time.Now() }

// finished notes that the user has sent something and now waits for what comes of it.
func (qs *questions) finished() { qs.typedAt = time.Time{} }

func (qs *questions) remove(q *question) {
	qs.waiting = slices.DeleteFunc(qs.waiting, func(other *question) bool { return other == q })
}

func (m *model) ask(q *question) tea.Cmd {
	m.questions.waiting = append(m.questions.waiting, q)
	if m.composer.Text() != "" && !m.questions.typedAt.IsZero() {
		m.questions.typed() // a half-written message may go on at any moment
	}
	if m.away || m.status.Busy && time.Since(m.status.began) >= longTurn {
		return m.alert("A question is waiting")
	}
	return nil
}

// offer gives a key to a question, and reports whether it took it. A turn's
// questions come unbidden, so a letter may be the start of a message instead.
func (m *model) offer(q *question, key tea.KeyPressMsg) (cmd tea.Cmd, taken bool) {
	held := q.held
	q.held = nil
	_, hot := q.picker.Hot(key.Text)
	switch {
	case held != nil && key.Keystroke() == "enter":
		m.answer(q, *held)
	case key.Text == "" || q.picker.TakesText() || !m.status.Busy:
		m.answer(q, key)
	case held != nil:
		m.composer.Insert(held.Text)
		return nil, false
	case !hot:
		return nil, false
	default:
		q.held = &key
		cmd = after(terminal.HotKeyPause, func(m *model) tea.Cmd {
			if q.held == &key && q == m.questions.current() {
				m.answer(q, key)
			}
			return nil
		})
	}
	return cmd, true
}

func (m *model) answer(q *question, key tea.KeyPressMsg) {
	name := key.Keystroke()
	pagesBody := (name == "pgup" || name == "pgdown") && q.picker.Scrolls()
	if !pagesBody && m.read(name) {
		return
	}
	answer, answered := q.picker.Press(key)
	if answered {
		q.reply <- &ui.Answer{Value: answer}
	} else if name != "esc" && name != "ctrl+c" {
		return
	}
	close(q.reply)
	m.questions.remove(q)
	if m.status.Busy {
		m.questions.notBefore = time.Now().Add(doubleTap)
	}
	if name == "ctrl+c" {
		m.interrupt()
	}
}

// question draws a question in the composer's place, or above it while the user is still typing.
func (m *model) question(q *question) []section {
	below, label := []section{{rows: []string{m.theme.Rule(theme.Border, "", m.width)}}}, ""
	if !m.armed {
		below, label = m.editor(), m.theme.Paint(text.Warning, "takes keys when you stop typing")
	}
	rows, caret, lead := q.picker.View(m.theme, m.width, m.height-m.height/10-height(below...)-2)
	picker := section{rows: rows}
	if m.armed && caret >= 0 {
		picker.caret = m.caret(lead, caret)
	}
	return append([]section{{rows: []string{"", m.theme.Rule(text.Warning, label, m.width)}}, picker}, below...)
}
