package text

import "strings"

// A Tone is a colour by its meaning. The theme decides how it looks.
type Tone string

// The tones. The empty one is the terminal's own colour.
const (
	Accent    Tone = "accent"
	Highlight Tone = "highlight"
	Muted     Tone = "muted"
	Prompt    Tone = "prompt"
	Success   Tone = "success"
	Warning   Tone = "warning"
	Danger    Tone = "danger"
)

// Tones lists every tone.
var Tones = []Tone{Accent, Highlight, Muted, Prompt, Success, Warning, Danger}

// A Span is a run of text in one style. Its Text holds no control characters.
type Span struct {
	Text      string `json:"text"`
	Tone      Tone   `json:"tone,omitempty"`
	Bold      bool   `json:"bold,omitempty"`
	Italic    bool   `json:"italic,omitempty"`
	Underline bool   `json:"underline,omitempty"`
	// Fill gives the span a background, and its line the full width.
	Fill bool `json:"fill,omitempty"`
	// Only Markdown has these two. Link is the address that the span opens when clicked.
	Struck bool   `json:"-"`
	Link   string `json:"-"`
}

// A Line is one row of styled text.
type Line []Span

// Lines makes rows of one tone from any text.
func Lines(s string, tone Tone) []Line {
	var lines []Line
	for row := range strings.SplitSeq(Clean(s), "\n") {
		lines = append(lines, Line{{Text: row, Tone: tone}})
	}
	return lines
}

// Plain returns lines without their styles, each ended by a newline.
func Plain(lines []Line) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line.String() + "\n")
	}
	return b.String()
}
