// Package theme turns lines of toned text into rows for the terminal, in
// colours that suit its background. A row is a string with escape sequences,
// whose styles end with it.
package theme

import (
	"image/color"
	"maps"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"glrs/core/text"
)

// Border is the tone of rules and gutters.
const Border text.Tone = "border"

// A Theme gives each tone a colour. It never changes once made.
type Theme struct {
	// Colours holds "#rrggbb" for each tone. It is empty when colour is off.
	Colours map[text.Tone]string
	pens    map[text.Tone]string
	fills   map[text.Tone]string
}

// Plain returns the theme that uses no colour.
func Plain() *Theme { return &Theme{} }

// New returns the theme for a background, with some tones recoloured. For a
// terminal with a coarse palette, which would turn a faint tint into a loud
// colour, what is nearly grey is made grey.
func New(background color.Color, coarse bool, recoloured map[text.Tone]string) *Theme {
	t := &Theme{pens: map[text.Tone]string{}, fills: map[text.Tone]string{}}
	t.Colours = map[text.Tone]string{
		text.Accent: "#67d4e8", text.Highlight: "#c792ea", text.Muted: "#8b929c", text.Prompt: "#d8dee9",
		text.Success: "#74d99a", text.Warning: "#f2c46d", text.Danger: "#f08080", Border: "#4b525d",
	}
	if r, g, b, _ := background.RGBA(); 3*r+6*g+b > 5*0xffff {
		t.Colours = map[text.Tone]string{
			text.Accent: "#08708a", text.Highlight: "#8040bf", text.Muted: "#646c77", text.Prompt: "#24292f",
			text.Success: "#17753a", text.Warning: "#946200", text.Danger: "#c42b34", Border: "#b9c0c8",
		}
	}
	if coarse {
		for _, tone := range []text.Tone{text.Muted, text.Prompt, Border} {
			t.Colours[tone] = "#" + strings.Repeat(t.Colours[tone][3:5], 3)
		}
	}
	maps.Copy(t.Colours, recoloured)
	for tone, hex := range t.Colours {
		colour := lipgloss.Color(hex)
		t.pens[tone] = ansi.Style{}.ForegroundColor(colour).String()
		fill := tint(background, colour)
		if coarse {
			fill = color.GrayModel.Convert(fill)
		}
		t.fills[tone] = ansi.Style{}.BackgroundColor(fill).String()
	}
	t.fills[""], t.fills[text.Prompt] = t.fills[text.Muted], t.fills[text.Muted]
	return t
}

// tint mixes a little of a colour into the background.
func tint(background, colour color.Color) color.Color {
	r, g, b, _ := background.RGBA()
	cr, cg, cb, _ := colour.RGBA()
	mix := func(base, added uint32) uint8 { return uint8((base*7 + added) / 8 >> 8) }
	return color.RGBA{R: mix(r, cr), G: mix(g, cg), B: mix(b, cb), A: 0xff}
}

// Paint colours a clean string of one line.
func (t *Theme) Paint(tone text.Tone, s string) string {
	if t.pens[tone] == "" || s == "" {
		return s
	}
	return t.pens[tone] + s + ansi.ResetStyle
}

// Rule returns a horizontal line, with a label near its start if one is given.
func (t *Theme) Rule(tone text.Tone, label string, width int) string {
	if label != "" {
		label = t.Paint(tone, "── ") + label + " "
	}
	return label + t.Paint(tone, strings.Repeat("─", max(0, width-ansi.StringWidth(label))))
}

// Row draws a line on one row, clipped to width.
func (t *Theme) Row(line text.Line, width int) string {
	return t.draw(line, t.fill(line), width, "…")
}

// Rows draws a line on as many rows as it needs.
func (t *Theme) Rows(line text.Line, width int) []string {
	var rows []string
	fill := t.fill(line)
	for _, row := range text.Wrap(line, width) {
		rows = append(rows, t.draw(row, fill, width, ""))
	}
	return rows
}

// Block draws lines one under another, each wrapped.
func (t *Theme) Block(lines []text.Line, width int) []string {
	var rows []string
	for _, line := range lines {
		rows = append(rows, t.Rows(line, width)...)
	}
	return rows
}

// Columns is [Theme.Block] for lines that may be rows of a table. A last span
// that is set off by two spaces wraps under its own start.
func (t *Theme) Columns(lines []text.Line, width int) []string {
	var rows []string
	for _, line := range lines {
		last := max(len(line)-1, 0)
		label := line[:last].String()
		if indent := ansi.StringWidth(label); strings.HasSuffix(label, "  ") && indent <= width/2 {
			rows = append(rows, Hang(t.Rows(line[last:], width-indent), t.Row(line[:last], indent), strings.Repeat(" ", indent))...)
		} else {
			rows = append(rows, t.Rows(line, width)...)
		}
	}
	return rows
}

// Hang puts first before the first row and rest before the others, in place.
func Hang(rows []string, first, rest string) []string {
	for i := range rows {
		rows[i], first = first+rows[i], rest
	}
	return rows
}

// Spread puts left and right at the two ends of a row. Right gives way.
func Spread(left, right string, width int) string {
	gap := width - ansi.StringWidth(left) - ansi.StringWidth(right)
	if gap < 2 || right == "" {
		return text.Clip(left, width)
	}
	return left + strings.Repeat(" ", gap) + right
}

// fill returns the background that a line asks for, if any.
func (t *Theme) fill(line text.Line) string {
	for _, span := range line {
		if span.Fill {
			return t.fills[span.Tone]
		}
	}
	return ""
}

func (t *Theme) draw(line text.Line, fill string, width int, ellipsis string) string {
	var b strings.Builder
	for _, span := range line {
		pen := fill + t.pens[span.Tone]
		if span.Bold {
			pen += "\x1b[1m"
		}
		if span.Italic {
			pen += "\x1b[3m"
		}
		if span.Underline {
			pen += "\x1b[4m"
		}
		if span.Struck {
			pen += "\x1b[9m"
		}
		words := strings.ReplaceAll(span.Text, "\t", text.Tab)
		if span.Link != "" {
			words = ansi.SetHyperlink(span.Link) + words + ansi.ResetHyperlink()
		}
		b.WriteString(pen + words)
		if pen != "" {
			b.WriteString(ansi.ResetStyle)
		}
	}
	row := ansi.Truncate(b.String(), max(width, 0), ellipsis)
	if fill != "" {
		row += fill + strings.Repeat(" ", max(0, width-ansi.StringWidth(row))) + ansi.ResetStyle
	}
	return row
}
