package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"glrs/extapi"
	"glrs/extapi/ui"
)

// Bindings lists the screen's own keys, by where they work.
func (*Screen) Bindings() (bindings []ui.Binding) {
	group := func(where string, pairs ...string) {
		for pair := range slices.Chunk(pairs, 2) {
			bindings = append(bindings, ui.Binding{Where: where, Keys: pair[0], Description: pair[1]})
		}
	}
	group("Writing",
		"Enter", "send the message",
		`Ctrl+J, Shift+Enter, \ Enter`, "start a new line",
		"Alt+←/→, Ctrl+←/→", "move by a word",
		"Ctrl+A/E, Home/End", "go to the line's start or end",
		"Ctrl+W, Alt+Backspace", "delete the word before",
		"Alt+Delete, Ctrl+Delete", "delete the word after",
		"Ctrl+U/K", "delete to the line's start or end",
		"Ctrl+Y", "put the last deletion back",
		"↑/↓, Ctrl+P/N", "recall earlier messages",
		"Ctrl+R", "search earlier messages",
		"Ctrl+G, Ctrl+/", "run a command, keeping the draft",
		"Ctrl+O", "edit the draft in $EDITOR")
	group("In a menu", "↑/↓", "move", "Tab", "complete", "Enter", "choose", "Esc", "close")
	group("During a turn",
		"Enter", "queue the message",
		"Alt+Enter", "steer the turn with it",
		"Alt+↑", "take the last queued one back",
		"Esc", "stop the turn")
	group("Reading",
		"PgUp/PgDn, wheel", "scroll",
		"Ctrl+Home/End", "go to the beginning or the end",
		"Ctrl+F", "search",
		"Ctrl+T", "open or fold all detail")
	group("Anywhere",
		"Ctrl+C", "scrap the draft, stop the turn, or leave",
		"Ctrl+C three times", "leave, whatever has the keys",
		"Ctrl+Z", "suspend",
		"Ctrl+L", "redraw")
	return bindings
}

// press gives a key to the first thing that wants it.
func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.Keystroke()
	if m.insists(name) {
		return tea.Quit
	}
	if name == "ctrl+z" {
		m.lent = true
		return tea.Suspend
	}
	if q := m.questions.armed(); q != nil {
		if cmd, taken := m.offer(q, key); taken {
			return cmd
		}
	}
	m.questions.typed()
	if mount := m.focused(); mount != nil {
		m.host.Display.MountKey(mount.ID, scriptKey(key))
		return nil
	}
	if m.finder != nil {
		m.finder.press(m, key)
		return nil
	}
	if m.completion.prompt == nil && !key.Mod.Contains(tea.ModAlt) {
		pressed := scriptKey(key)
		if pressed.Text = ""; slices.Contains(m.widgets.Keys, pressed) {
			m.host.Display.PressKey(pressed)
			return nil
		}
	}
	if m.read(name) {
		return nil
	}
	if cmd, taken := m.choose(key); taken {
		return cmd
	}
	return m.write(key)
}

// insists reports the third Ctrl+C in two seconds: the way out that no extension can take.
func (m *model) insists(key string) bool {
	m.interrupts = slices.DeleteFunc(m.interrupts, func(at time.Time) bool {
		return key != "ctrl+c" || time.Since(at) > 2*time.Second
	})
	if key == "ctrl+c" {
		m.interrupts = append(m.interrupts, time.Now())
	}
	return len(m.interrupts) >= 3
}

// read applies a key that moves through the transcript, and reports whether it was one.
func (m *model) read(key string) bool {
	switch key {
	case "pgup":
		m.transcript.Page(-1)
	case "pgdown":
		m.transcript.Page(1)
	case "ctrl+home":
		m.transcript.Home()
	case "ctrl+end":
		m.transcript.Follow()
	case "ctrl+t":
		m.verbose.Store(!m.verbose.Load())
	default:
		return false
	}
	return true
}

// write applies a key at the composer.
func (m *model) write(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.Keystroke(); name {
	case "enter", "alt+enter":
		return m.enter(name == "alt+enter")
	case "ctrl+j", "shift+enter":
		m.composer.Insert("\n")
	case "esc":
		if !m.interrupt() {
			m.transcript.Follow()
		}
	case "ctrl+c":
		if m.composer.Text() != "" {
			m.composer.Scrap()
		} else if !m.interrupt() {
			return tea.Quit
		}
	case "up", "ctrl+p":
		if name != "up" || !m.composer.Move(-1) {
			m.browse(-1)
		}
	case "down", "ctrl+n":
		if name != "down" || !m.composer.Move(1) {
			m.browse(1)
		}
	case "alt+up":
		if in, ok := m.host.Agent.TakeBack(); ok {
			m.composer.Prepend(in.Text)
		}
	case "tab":
		m.tab()
	case "ctrl+g", "ctrl+/", "ctrl+_":
		m.completion.open(commandPrompt)
	case "ctrl+r":
		m.completion.open(historyPrompt)
	case "ctrl+f":
		m.finder = &finder{found: true}
	case "ctrl+o":
		return m.edit()
	case "ctrl+l":
		return tea.ClearScreen
	default:
		if m.composer.Press(key) && key.Text != "" {
			m.transcript.Follow()
		}
	}
	return nil
}

// interrupt stops what is running, and reports whether anything was.
func (m *model) interrupt() bool { return m.host.Agent.Interrupt() }

func (m *model) enter(steer bool) tea.Cmd {
	draft := m.composer.Text()
	if before := m.composer.Before(); strings.HasSuffix(before, `\`) && (before == draft || draft[len(before)] == '\n') {
		m.composer.Replace(1, "\n")
		return nil
	}
	m.composer.Set("")
	switch strings.TrimSpace(draft) {
	case "":
		m.host.Agent.Release()
	case "exit":
		return tea.Quit
	default:
		m.remember(draft)
		m.submit(draft, steer)
	}
	return nil
}

func (m *model) submit(line string, steer bool) {
	command := extapi.IsCommand(line)
	if command {
		m.transcript.Echo(line)
	}
	if command || !m.status.Busy {
		m.questions.finished()
	}
	m.transcript.Follow()
	m.outbox.send(m.ctx, m.host, line, steer)
}

// tab gives the keys to a docked mount that can take them. Within a draft it is a tab.
func (m *model) tab() {
	if m.composer.Text() != "" {
		m.composer.Insert("\t")
		return
	}
	for _, at := range focusOrder {
		if mount := m.widgets.Mounts[at]; mount.Focusable {
			m.focus(at)
			return
		}
	}
}

func (m *model) paste(s string) {
	if q := m.questions.armed(); q != nil {
		q.picker.Paste(s)
		return
	}
	m.questions.typed()
	switch mount := m.focused(); {
	case mount != nil:
		m.host.Display.MountKey(mount.ID, ui.Key{Key: "paste", Text: s})
	case m.finder != nil:
		m.finder.query.Insert(s)
		m.finder.search(m)
	case m.completion.prompt != nil:
		m.completion.prompt.query.Insert(s)
	default:
		m.composer.Insert(s)
		m.transcript.Follow()
	}
}
