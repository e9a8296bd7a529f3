package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"glrs/cmd/glrs/internal/tui/composer"
	"glrs/cmd/glrs/internal/tui/menu"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/files"
)

// The labels of the two menus that have a query of their own.
const (
	commandPrompt = "/"
	historyPrompt = "History: "
)

// completion is the menu above the composer. It completes the word at the
// caret, or with a prompt it leaves the draft alone.
type completion struct {
	list   menu.List
	prompt *prompt
	// sigil and query are what list answers, or is about to.
	sigil, query string
	stale        bool   // list is for an earlier query
	closedAt     string // the draft on which the user closed the menu
	paths        *projectPaths
}

type prompt struct {
	label string
	query composer.Composer
}

func (c *completion) open(label string) { *c = completion{prompt: &prompt{label: label}} }

func (m *model) closeMenu() { m.completion = completion{closedAt: m.composer.Text()} }

// trigger returns the sigil that calls for a menu now, and the text typed after it.
func (m *model) trigger() (sigil, query string) {
	draft, before := m.composer.Text(), m.composer.Before()
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
	switch c := &m.completion; {
	case c.prompt != nil:
		return c.prompt.label, c.prompt.query.Text()
	case draft == c.closedAt:
		return "", ""
	case word == draft && strings.LastIndexByte(word, '/') == 0:
		return "/", word[1:]
	}
	m.completion.closedAt = ""
	for _, sigil := range append([]string{"@"}, m.widgets.Sigils...) {
		if query, ok := strings.CutPrefix(word, sigil); ok {
			return sigil, query
		}
	}
	return "", ""
}

// complete brings the menu up to date. Files and extensions answer later.
func (m *model) complete() tea.Cmd {
	c := &m.completion
	sigil, query := m.trigger()
	if sigil == c.sigil && query == c.query {
		return nil
	}
	if sigil != c.sigil {
		c.list.Set(nil)
		c.paths = nil
	}
	c.sigil, c.query, c.stale = sigil, query, false
	answer := func(items []menu.Item) change {
		return func(m *model) tea.Cmd {
			if c := &m.completion; c.sigil == sigil && c.query == query {
				if c.stale {
					c.list.Set(items)
				} else {
					c.list.Refill(items)
				}
				c.stale = false
			}
			return nil
		}
	}
	switch sigil {
	case "":
	case commandPrompt:
		name, _, _ := strings.Cut(strings.TrimPrefix(query, "/"), " ")
		c.list.Set(menu.Filter(m.commands(), name, false))
	case historyPrompt:
		c.list.Set(menu.Filter(m.earlier(), query, false))
	case "@":
		var glance tea.Cmd
		root := m.host.Places.Root
		if c.stale = true; c.paths == nil {
			c.paths = &projectPaths{}
			if query == "" {
				// The top of a large project shows while the rest is walked.
				glance = func() tea.Msg { return answer(listPaths(m.ctx, files.Root(root).Top)) }
			}
		}
		search := c.paths.search(m.ctx, root, strings.TrimPrefix(query, `"`))
		return tea.Sequence(glance, func() tea.Msg {
			if found, latest := search(); latest {
				return answer(found)
			}
			return nil
		})
	default:
		c.stale = true
		return func() tea.Msg {
			var items []menu.Item
			for _, f := range m.host.Display.Complete(m.ctx, sigil, query) {
				items = append(items, menu.Item{Name: f.Name, Description: f.Description, Value: sigil + f.Name})
			}
			return answer(items)
		}
	}
	return nil
}

// recomplete fills the menu again, for a user who typed before the extensions had loaded.
func (m *model) recomplete() tea.Cmd {
	c := &m.completion
	shown := c.list
	c.sigil = ""
	cmd := m.complete()
	if c.stale {
		// Until the new answer comes, Tab takes what the user is looking at.
		c.list = shown
	}
	return cmd
}

func (m *model) commands() (items []menu.Item) {
	for _, c := range m.host.Commands() {
		items = append(items, menu.Item{Name: "/" + c.Name, Description: c.Description, Value: "/" + c.Name})
	}
	slices.SortFunc(items, func(a, b menu.Item) int { return strings.Compare(a.Name, b.Name) })
	return items
}

// choose applies a key to the menu, and reports whether the menu took it.
func (m *model) choose(key tea.KeyPressMsg) (cmd tea.Cmd, taken bool) {
	c := &m.completion
	item, some := c.list.Selected()
	if !some && c.prompt == nil {
		return nil, false
	}
	if c.sigil == "@" {
		item.Value = mention(item.Name)
	}
	switch name := key.Keystroke(); {
	case name == "up", name == "ctrl+p":
		c.list.Move(-1)
	case name == "down", name == "ctrl+n", name == "ctrl+r":
		c.list.Move(1)
	case name == "esc":
		m.closeMenu()
		m.interrupt()
	case name == "tab" && some:
		m.accept(item)
	case name == "enter" && some:
		return m.pick(item), true
	case c.prompt == nil:
		return nil, false
	case name == "ctrl+c", name == "ctrl+g", name == "backspace" && c.query == "":
		m.closeMenu()
	default:
		c.prompt.query.Press(key)
	}
	return nil, true
}

// accept completes what was typed to an item.
func (m *model) accept(item menu.Item) {
	switch c := &m.completion; {
	case c.sigil == historyPrompt:
		m.composer.Scrap()
		m.composer.Set(item.Value)
		m.closeMenu()
	case c.prompt != nil:
		c.prompt.query.Set(item.Value[1:] + " ")
	case c.sigil == "@" && strings.HasSuffix(item.Value, "/"):
		m.composer.Replace(len(c.sigil+c.query), item.Value)
	default:
		m.composer.Replace(len(c.sigil+c.query), item.Value+" ")
	}
}

// pick runs a command, and accepts any other item. A word that needs no completing is sent.
func (m *model) pick(item menu.Item) tea.Cmd {
	switch c := &m.completion; {
	case c.sigil == commandPrompt && c.prompt != nil:
		_, arguments, _ := strings.Cut(c.query, " ")
		m.closeMenu()
		m.submit(strings.TrimSpace(item.Value+" "+arguments), false)
	case c.sigil == commandPrompt:
		m.composer.Set(item.Value)
		return m.enter(false)
	case c.prompt == nil && (c.stale || item.Value == c.sigil+c.query):
		return m.enter(false)
	default:
		m.accept(item)
	}
	return nil
}

func (m *model) menu(height int) (s section) {
	c := &m.completion
	rows := c.list.View(m.theme, m.width, max(height, 2))
	if c.prompt != nil {
		s = m.field("  "+c.prompt.label, &c.prompt.query)
		s.caret.Y = len(rows) + 1
	}
	if s.rows = append(rows, s.rows...); len(s.rows) > 0 {
		s.rows = slices.Insert(s.rows, 0, m.theme.Rule(theme.Border, "", m.width))
	}
	return s
}
