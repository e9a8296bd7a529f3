package tui

import (
	"slices"

	"glrs/cmd/glrs/internal/tui/menu"
)

// recall is the place in the prompt history.
type recall struct {
	// drafts holds the earlier messages and then the new one, with any edits
	// made while browsing. It is nil until the user starts to browse.
	drafts []string
	at     int
}

// browse moves the composer to an older (-1) or a newer (1) message.
func (m *model) browse(by int) {
	r := &m.recall
	if r.drafts == nil {
		r.drafts = append(m.host.Prompts.All(), "")
		r.at = len(r.drafts) - 1
	}
	if to := r.at + by; to >= 0 && to < len(r.drafts) {
		r.drafts[r.at], r.at = m.composer.Text(), to
		m.composer.Set(r.drafts[to])
		m.closeMenu() // or a recalled command would take the arrow keys
	}
}

func (m *model) remember(message string) {
	m.recall = recall{}
	m.host.Remember(message)
}

// earlier lists the prompt history, newest first and without repeats.
func (m *model) earlier() (items []menu.Item) {
	seen := map[string]bool{}
	for _, message := range slices.Backward(m.host.Prompts.All()) {
		if !seen[message] {
			seen[message] = true
			items = append(items, menu.Item{Name: message, Value: message})
		}
	}
	return items
}
