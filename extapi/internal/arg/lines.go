package arg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"glrs/core/text"
)

// Content reads a string or Line[]. Text that has no tone gets the given one.
func (a Value) Content(tone text.Tone) []text.Line {
	if a.IsString() {
		return text.Lines(a.Str(), tone)
	}
	lines := a.Lines()
	for _, line := range lines {
		for i := range line {
			line[i].Tone = cmp.Or(line[i].Tone, tone)
		}
	}
	return lines
}

// Revealed is content for the user to judge: control characters are spelt out,
// since removing a sequence could hide part of a command.
func (a Value) Revealed() []text.Line {
	if a.IsString() {
		return text.Lines(text.Reveal(a.Str()), "")
	}
	return a.linesThrough(func(s string) string { return strings.ReplaceAll(text.Reveal(s), "\n", "␊") })
}

// Lines reads Line[], and makes its text safe to draw.
func (a Value) Lines() []text.Line { return a.linesThrough(text.OneLine) }

func (a Value) linesThrough(safe func(string) string) []text.Line {
	lines := []text.Line{}
	if !a.IsArray() {
		a.MustBe("an array of lines, each an array of spans")
	}
	for _, row := range a.Items() {
		line := text.Line{}
		for _, span := range row.Items() {
			// A copy, since a line that was cut from a long text would keep all of that in memory.
			line = append(line, text.Span{
				Text: strings.Clone(safe(span.Field("text").Str())), Tone: span.Field("tone").ToneOr(""),
				Bold: span.Field("bold").Truthy(), Italic: span.Field("italic").Truthy(),
				Underline: span.Field("underline").Truthy(), Fill: span.Field("fill").Truthy(),
			})
		}
		lines = append(lines, line)
	}
	return lines
}

// ToneOr reads the name of a tone, which may be missing.
func (a Value) ToneOr(fallback text.Tone) text.Tone {
	tone := text.Tone(a.StrOr(string(fallback)))
	if tone != fallback && !slices.Contains(text.Tones, tone) {
		a.MustBe(fmt.Sprintf("one of %v", text.Tones))
	}
	return tone
}
