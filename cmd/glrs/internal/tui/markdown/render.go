package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

// maxDepth is how deep quotes nest. Deeper ones show their markers as text.
const maxDepth = 8

// A Renderer draws pieces in one theme.
type Renderer struct {
	Theme *theme.Theme
}

// Rows draws a piece in width cells.
func (r *Renderer) Rows(p Piece, width int) []string { return r.rows(p, width, 0) }

func (r *Renderer) rows(p Piece, width, depth int) []string {
	source := strings.TrimSuffix(p.Source, "\n")
	indent := strings.Repeat(" ", max(0, min(p.indent, width/2)))
	width = max(width-len(indent), 1)
	var rows []string
	switch {
	case p.kind == code:
		// A background, unlike a drawn frame, stays out of code that the user selects.
		shade, lines := text.Span{Tone: theme.Border, Fill: true}, highlight(source, p.language)
		for i := range lines {
			lines[i] = append(lines[i], shade)
		}
		shade.Text = "  "
		margin := r.Theme.Row(text.Line{shade}, 2)
		rows = theme.Hang(r.Theme.Block(lines, width-2), margin, margin)
	case p.kind == quote && depth < maxDepth:
		for _, inner := range Split(source) {
			rows = append(rows, r.rows(inner, width-2, depth+1)...)
		}
		bar := r.Theme.Paint(text.Muted, "┃ ")
		rows = theme.Hang(rows, bar, bar)
	case p.marker != "":
		marker, source := bullet(p.marker, source)
		hang := ansi.StringWidth(marker)
		rows = theme.Hang(r.prose(source, width-hang), r.Theme.Paint(text.Muted, marker), strings.Repeat(" ", hang))
	case p.kind == rule:
		rows = []string{r.Theme.Rule(theme.Border, "", width)}
	default:
		rows = r.prose(source, width)
	}
	rows = theme.Hang(rows, indent, indent)
	if p.gap {
		rows = append([]string{""}, rows...)
	}
	return rows
}

// bullet returns the marker to draw for a list item, and the text after it.
func bullet(marker, source string) (drawn, rest string) {
	if len(marker) > len("- ") {
		return marker, source
	}
	for box, mark := range map[string]string{"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "} {
		if task, ok := strings.CutPrefix(source, box); ok {
			return mark, task
		}
	}
	return "• ", source
}
