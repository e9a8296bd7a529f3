package tui

import (
	tea "charm.land/bubbletea/v2"

	"glrs/cmd/glrs/internal/tui/composer"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

// A finder takes the composer's place while the user searches the transcript.
type finder struct {
	query composer.Composer
	found bool
}

func (f *finder) press(m *model, key tea.KeyPressMsg) {
	switch name, before := key.Keystroke(), f.query.Text(); name {
	case "esc", "ctrl+c":
		m.finder = nil
		m.transcript.Search("")
	case "enter", "up", "ctrl+f":
		m.transcript.Next(-1)
	case "shift+enter", "down":
		m.transcript.Next(1)
	default:
		if !m.read(name) && f.query.Press(key) && f.query.Text() != before {
			f.search(m)
		}
	}
}

func (f *finder) search(m *model) { f.found = m.transcript.Search(f.query.Text()) }

func (f *finder) view(m *model) section {
	note := m.theme.Paint(text.Muted, "↑ older · ↓ newer · esc closes")
	if !f.found {
		note = m.theme.Paint(text.Danger, "no match")
	}
	s := m.field("Find: ", &f.query)
	s.rows[0] = theme.Spread(s.rows[0], note, m.width-1)
	return s
}

// field draws a labelled text of one row, with the caret in it.
func (m *model) field(label string, input *composer.Composer) section {
	row, lead := input.Field(m.width - len(label) - 1)
	return section{rows: []string{m.theme.Paint(text.Accent, label) + row}, caret: m.caret(label+lead, 0)}
}
