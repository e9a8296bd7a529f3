package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// How many lines of a folded call's body show.
const (
	outputLines = 4
	diffLines   = 24
)

// call draws a tool call: a summary row, and under it a few lines of its output or all of it.
func (t *Transcript) call(b *block) []part {
	summary := text.Line{{Text: strings.Join(strings.Fields(text.Reveal(ui.Detail(b.Input))), " ")}}
	output := strings.Trim(text.Overwrite(b.text), "\n")
	style := text.Span{Tone: text.Muted}
	if b.Entry != nil && b.Entry.Failed {
		style.Tone = text.Danger
	}
	var body []text.Line
	if drawn := b.drawing.Call; len(drawn) > 0 {
		summary, body = drawn[0], drawn[1:]
	}
	parts := []part{{draw: func() []string { return []string{t.summary(b, summary)} }}}
	if b.open {
		var arguments bytes.Buffer
		_ = json.Indent(&arguments, b.Input, "", "  ") // a damaged log may lack the call
		parts = append(parts, t.plain(text.Reveal(arguments.String()), text.Span{Tone: text.Highlight}, t.gutter)...)
		if !strings.Contains(output, strings.TrimSpace(text.Plain(body))) {
			parts = append(parts, t.styled(body, t.gutter)...)
		}
		return append(parts, t.plain(output, style, t.gutter)...)
	}
	if b.Entry == nil {
		body = slices.Concat(body, last(inStyle(output[max(0, len(output)-partBytes):], style), outputLines))
	} else if !b.drawing.Result {
		body = slices.Concat(body, inStyle(output, style))
	}
	return append(parts, part{draw: func() []string { return t.folded(body) }})
}

func (t *Transcript) summary(b *block, summary text.Line) string {
	mark := text.Span{Text: "● ", Tone: text.Warning}
	if b.Entry != nil && (b.Entry.Failed || b.Entry.Fruitless) {
		mark = text.Span{Text: "✗ ", Tone: text.Danger}
	} else if b.Entry != nil {
		mark = text.Span{Text: "✓ ", Tone: text.Success}
	}
	var took string
	if b.took >= time.Second {
		took = " · " + Duration(b.took)
	}
	line := append(text.Line{mark, {Text: text.Clean(b.Tool), Bold: true}, {Text: " "}}, summary...)
	return margin + t.look.Theme.Row(line, t.inner()-len(took)) + t.look.Theme.Paint(text.Muted, took)
}

// folded draws the first lines of a body, one row each.
func (t *Transcript) folded(body []text.Line) (rows []string) {
	limit := outputLines
	if slices.ContainsFunc(body, func(l text.Line) bool { return len(l) > 0 && l[len(l)-1].Fill }) {
		limit = diffLines
	}
	if hidden := len(body) - limit; hidden > 1 {
		more := text.Line{{Text: fmt.Sprintf("… %d more lines (ctrl+t)", hidden), Tone: text.Muted, Italic: true}}
		body = append(body[:limit:limit], more)
	}
	for _, line := range body {
		rows = append(rows, t.look.Theme.Row(line, t.inner()-2))
	}
	return t.behindBar(rows)
}

func (t *Transcript) gutter(lines []text.Line) []string {
	return t.behindBar(t.look.Theme.Block(lines, max(t.inner()-2, 1)))
}

func (t *Transcript) behindBar(rows []string) []string {
	bar := margin + t.look.Theme.Paint(theme.Border, "│ ")
	return theme.Hang(rows, bar, bar)
}
