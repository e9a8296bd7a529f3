package menu

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"

	"glrs/cmd/glrs/internal/tui/composer"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

const (
	maxChoiceRows = 12
	margin        = "  "
)

// A Picker puts one question: a choice, or with no choices a text.
type Picker struct {
	title   string
	body    []text.Line
	choices []Item
	secret  bool

	list  List
	input composer.Composer // the text, or the filter

	rows         []string // the body, as last wrapped
	theme        *theme.Theme
	width        int
	scroll, page int
}

// NewPicker returns a picker that starts on the choice, or with the text, that initial gives.
func NewPicker(title string, body []text.Line, choices []Item, initial string, secret bool) *Picker {
	p := &Picker{title: title, body: body, choices: choices, secret: secret}
	p.list.Set(choices)
	p.list.Move(max(0, slices.IndexFunc(choices, func(c Item) bool { return c.Value == initial })))
	if len(choices) == 0 {
		p.input.Set(initial)
	}
	return p
}

// Press applies a key, and returns the answer if it gives one.
func (p *Picker) Press(key tea.KeyPressMsg) (answer string, answered bool) {
	switch key.Keystroke() {
	case "enter":
		if len(p.choices) == 0 {
			return p.input.Text(), true
		}
		choice, ok := p.list.Selected()
		return choice.Value, ok
	case "up", "shift+tab", "ctrl+p":
		p.list.Move(-1)
	case "down", "tab", "ctrl+n":
		p.list.Move(1)
	case "pgup":
		p.Scroll(-p.page)
	case "pgdown":
		p.Scroll(p.page)
	default:
		if answer, hot := p.Hot(key.Text); hot {
			return answer, true
		}
		p.edit(func() { p.input.Press(key) })
	}
	return "", false
}

// Hot returns the answer of the choice whose key is typed.
func (p *Picker) Hot(typed string) (answer string, hot bool) {
	if i := slices.IndexFunc(p.choices, func(c Item) bool { return c.Key != "" && c.Key == typed }); i >= 0 {
		return p.choices[i].Value, true
	}
	return "", false
}

// Paste adds to the text or the filter. It never answers.
func (p *Picker) Paste(s string) { p.edit(func() { p.input.Insert(strings.TrimRight(s, "\r\n")) }) }

// Scroll moves the body by rows.
func (p *Picker) Scroll(rows int) { p.scroll += rows }

// Scrolls reports whether the body was too long for the last view.
func (p *Picker) Scrolls() bool { return len(p.rows) > p.page }

// TakesText is false where choices have hot keys, so that no stray letter changes what Enter picks.
func (p *Picker) TakesText() bool {
	return !slices.ContainsFunc(p.choices, func(c Item) bool { return c.Key != "" })
}

func (p *Picker) edit(change func()) {
	before := p.input.Text()
	if p.TakesText() {
		change()
	}
	if p.input.Text() != before {
		p.list.Set(Filter(p.choices, p.input.Text(), true))
	}
}

// View draws the question in at most height rows, if the title and one choice
// fit. Caret is the row that takes typing, or -1, and lead is what stands
// before the caret on it.
func (p *Picker) View(th *theme.Theme, width, height int) (rows []string, caret int, lead string) {
	inner := max(width-2*len(margin), 1)
	if p.theme != th || p.width != width {
		p.theme, p.width = th, width
		p.rows = theme.Hang(th.Block(p.body, inner), margin, margin)
	}
	title := text.Lines(text.Reveal(p.title), "")
	for _, line := range title {
		line[0].Bold = true
	}
	head := theme.Hang(th.Block(title, inner), th.Paint(text.Warning, "? "), margin)
	controls, lead := p.controls(th, width, min(maxChoiceRows, max(height/2, 2)))

	// A title too long to stand still scrolls with the body.
	body := p.rows
	if len(head) > height/3 {
		head, body = nil, slices.Concat(head, body)
	}
	rows = slices.Concat(head, p.window(th, body, height-len(head)-len(controls)-2), []string{""})
	if caret = -1; lead != "" {
		caret = len(rows)
	}
	return append(append(rows, controls...), th.Paint(text.Muted, margin+p.hint())), caret, lead
}

func (p *Picker) window(th *theme.Theme, body []string, height int) []string {
	if p.page = len(body); p.page <= height {
		return body
	}
	p.page = min(max(height-1, 1), len(body))
	p.scroll = max(0, min(p.scroll, len(body)-p.page))
	where := fmt.Sprintf("%srows %d-%d of %d · pgup/pgdn for the rest", margin, p.scroll+1, p.scroll+p.page, len(body))
	return append(slices.Clone(body[p.scroll:p.scroll+p.page]), th.Paint(text.Warning, where))
}

func (p *Picker) controls(th *theme.Theme, width, height int) (rows []string, lead string) {
	if len(p.choices) == 0 || p.input.Text() != "" {
		row, before := p.input.Field(width - len(margin) - 1)
		if p.secret {
			mask := func(s string) string { return strings.Repeat("•", uniseg.GraphemeClusterCount(s)) }
			row, before = mask(row), mask(before)
		}
		rows, lead = []string{th.Paint(text.Accent, "❯ ") + row}, "❯ "+before
	}
	if len(p.choices) > 0 && p.list.Len() == 0 {
		return append(rows, th.Paint(text.Muted, margin+"Nothing matches.")), lead
	}
	rows = append(rows, p.list.View(th, width, height-len(rows))...)
	// A description that its row cuts short is given in full for the highlighted choice.
	if choice, ok := p.list.Selected(); ok && p.list.clipped {
		full := th.Block(text.Lines(text.Reveal(choice.Description), text.Muted), width-2*len(margin))
		rows = append(rows, theme.Hang(full[:min(len(full), 3)], margin, margin)...)
	}
	return rows, lead
}

func (p *Picker) hint() string {
	switch {
	case len(p.choices) == 0:
		return "enter answers · esc cancels"
	case p.TakesText():
		return "↑↓ move · type to filter · enter picks · esc cancels"
	}
	return "↑↓ move · enter or its key picks · esc cancels"
}
