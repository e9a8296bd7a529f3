package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
	"glrs/extapi/ui"
)

const (
	maxDraftRows = 12
	maxMenuRows  = 10
	promptSign   = "❯ "
)

// A section is a run of rows on the screen.
type section struct {
	rows  []string
	caret *tea.Cursor // counted from the section's first row
	mount *ui.Mount
}

// An area is where a mount, or with no mount the transcript, was last drawn.
type area struct {
	image.Rectangle
	mount *ui.Mount
}

// draw lays out the next frame. The transcript gets the rows that the rest leaves.
func (m *model) draw() tea.Cmd {
	header, dock := m.mounted(ui.Header), m.dock()
	room := m.height - height(dock...)
	if len(header.rows) >= room-1 {
		header = section{} // it gives way whole
	}
	room = max(room-len(header.rows), 0)
	conversation, cmd := m.conversation(room)
	middle := section{rows: slices.Concat(conversation, make([]string, room-len(conversation)))}
	sections := append([]section{header, middle}, dock...)

	// On a screen too low for everything, the caret's row stays in view.
	y := min(0, m.height-height(sections...))
	var rows []string
	var caret *tea.Cursor
	for _, s := range sections {
		if s.caret != nil {
			caret = s.caret
			caret.Y += len(rows)
			y = max(y, -caret.Y)
		}
		rows = append(rows, s.rows...)
	}
	if rows = rows[-y:min(len(rows), m.height-y)]; caret != nil {
		caret.X, caret.Y = max(0, min(caret.X, m.width-1)), caret.Y+y
	}
	m.areas = m.areas[:0]
	for i, s := range sections {
		if s.mount != nil || i == 1 {
			m.areas = append(m.areas, area{image.Rect(0, y, m.width, y+len(s.rows)), s.mount})
		}
		y += len(s.rows)
	}
	if m.questions.current() == nil {
		m.overlay(rows)
	}
	m.frame = tea.View{Content: strings.Join(rows, "\n"), Cursor: caret, AltScreen: true, ReportFocus: true}
	if m.mouse.Load() {
		m.frame.MouseMode = tea.MouseModeCellMotion
	}
	m.muteWheel(!m.mouse.Load() && !m.lent)
	return cmd
}

// While the mouse is not reported, terminals turn the wheel into the up and down keys, which would recall history.
const setWheelKeys, resetWheelKeys = "\x1b[?1007h", "\x1b[?1007l"

func (m *model) muteWheel(muted bool) {
	if muted && !m.wheelMuted {
		fmt.Print(resetWheelKeys)
	} else if m.wheelMuted && !muted {
		fmt.Print(setWheelKeys)
	}
	m.wheelMuted = muted
}

func height(sections ...section) (rows int) {
	for _, s := range sections {
		rows += len(s.rows)
	}
	return rows
}

// dock returns what stands under the transcript, from the top down.
func (m *model) dock() []section {
	th := m.theme
	line := section{rows: []string{m.status.line(th, m.widgets.Status, m.hint(), m.width)}}
	if q := m.questions.current(); q != nil {
		return append(m.question(q), line)
	}
	activity := []string{""}
	if m.status.Busy && m.widgets.Activity != nil {
		activity = append(activity, m.clipped(m.widgets.Activity, m.width)...)
	} else if m.status.Busy {
		activity = append(activity, m.status.activity(th, m.width))
	}
	activity = append(activity, m.status.waiting(th, m.width)...)
	return slices.Concat(
		[]section{{rows: activity}, m.mounted(ui.AboveEditor)}, m.editor(),
		[]section{m.mounted(ui.BelowEditor), {rows: m.clipped(m.widgets.Footer, m.width)}, m.mounted(ui.Footer), line},
	)
}

// editor returns whatever takes the user's typing, between rules.
func (m *model) editor() []section {
	var label string
	if m.transcript.Held() {
		label = m.theme.Paint(text.Accent, "↓ newer output below · ctrl+end")
	}
	tone := theme.Border
	if strings.HasPrefix(m.composer.Text(), "!") {
		tone = text.Warning
	}
	top := section{rows: []string{m.theme.Rule(tone, label, m.width)}}
	bottom := section{rows: []string{m.theme.Rule(tone, "", m.width)}}
	if capture := m.mounted(ui.Editor); capture.mount != nil {
		return []section{top, capture, bottom}
	}
	if m.finder != nil {
		return []section{top, m.finder.view(m), bottom}
	}
	draft := m.draft()
	menu := m.menu(min(maxMenuRows, m.height-len(draft.rows)-8))
	if menu.caret != nil || m.focused() != nil {
		draft.caret = nil
	}
	return []section{menu, top, draft, bottom}
}

func (m *model) draft() (s section) {
	view := m.composer.View(m.width-3, min(maxDraftRows, m.height/3))
	for _, row := range view.Rows {
		sign := "  "
		if row.First {
			sign = m.theme.Paint(text.Accent, promptSign)
		} else if row.Line {
			sign = m.theme.Paint(text.Muted, "… ")
		}
		s.rows = append(s.rows, sign+row.Text)
	}
	if m.composer.Text() == "" && m.status.Busy && len(m.theme.Colours) > 0 {
		s.rows[0] += m.theme.Paint(theme.Border, "enter queues a message · alt+enter steers this turn")
	}
	s.caret = m.caret(promptSign+view.Lead, view.Caret)
	return s
}

// caret puts the terminal's own cursor after lead, where an input method expects it.
func (m *model) caret(lead string, row int) *tea.Cursor {
	cursor := tea.NewCursor(m.widthMethod.StringWidth(lead), row)
	cursor.Shape = tea.CursorBar
	return cursor
}

func (m *model) hint() string {
	switch {
	case m.questions.current() != nil, m.finder != nil, m.focused() != nil:
		return ""
	case m.completion.list.Len() > 0:
		return "↑↓ move · tab completes · esc closes"
	case m.composer.Text() != "":
		return "ctrl+j new line · ctrl+g commands"
	}
	return "/ commands · @ files · ! shell"
}

func (m *model) clipped(lines []text.Line, width int) (rows []string) {
	for _, line := range lines[:min(len(lines), m.height)] {
		rows = append(rows, m.theme.Row(line, width))
	}
	return rows
}

func (m *model) mounted(at ui.Placement) section {
	mount, ok := m.widgets.Mounts[at]
	if !ok {
		return section{}
	}
	rows := m.theme.Block(mount.Lines[:min(len(mount.Lines), m.height)], m.width)
	return section{rows: rows[:max(0, min(len(rows), m.height-4))], mount: &mount}
}

// overlay draws the overlay mount over the rows of the screen.
func (m *model) overlay(rows []string) {
	mount, ok := m.widgets.Mounts[ui.Overlay]
	box := mount.Box.Intersect(image.Rect(0, 0, m.width, len(rows)))
	if !ok || box.Empty() {
		return
	}
	padded := func(s string, width int) string {
		s = ansi.Truncate(s, width, "")
		return s + ansi.ResetStyle + strings.Repeat(" ", width-ansi.StringWidth(s))
	}
	drawn := append(m.clipped(mount.Lines, box.Dx()), make([]string, box.Dy())...)
	for i, under := range rows[box.Min.Y:box.Max.Y] {
		rows[box.Min.Y+i] = padded(under, box.Min.X) + padded(drawn[i], box.Dx()) + ansi.TruncateLeft(under, box.Max.X, "")
	}
	m.areas = slices.Insert(m.areas, 0, area{box, &mount})
}
