// Package text makes text from models, tools, files and extensions fit to
// show: [Clean] removes what a terminal would obey, [Clip] cuts to a width, and
// [Line] carries styles by name, for a surface to draw.
package text

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean removes escape sequences, and every control character but newline and tab.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(s))
}

// Clip returns s if it fits in width cells, or else the graphemes that fit
// before an ellipsis.
func Clip(s string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(s, width, "…")
}
