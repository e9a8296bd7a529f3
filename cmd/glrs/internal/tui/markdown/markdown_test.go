package markdown

import (
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"glrs/cmd/glrs/internal/tui/theme"
	_ "glrs/core/seeded"
)

func draw(th *theme.Theme, source string, width int) string {
	r := Renderer{Theme: th}
	var rows []string
	for _, p := range Split(source) {
		for _, row := range r.Rows(p, width) {
			rows = append(rows, strings.TrimRight(ansi.Strip(row), " "))
		}
	}
	return strings.Join(rows, "\n")
}

func TestDrawing(t *testing.T) {
	rule := strings.Repeat("─", 20)
	for source, want := range map[string]string{
		"# Title\nsome **bold** `x`":                                  "Title\nsome bold `x`",
		"- one two three four five six\n  - in":                       "• one two three four\n  five six\n  • in",
		"1. run\n   ```sh\n   ls\n   ```\n2. next":                    "1. run\n\n     ls\n\n2. next",
		"- [x] done\n- [ ] not":                                       "☑ done\n☐ not",
		"> a\n> - b":                                                  "┃ a\n┃ • b",
		"a Vec<String>\n<div>\nb":                                     "a Vec<String>\n<div>\nb",
		"````md\n```go\n# x\n```\n````":                               "  ```go\n  # x\n  ```",
		"text\n\n    - code":                                          "text\n\n  - code",
		"```go\nunclosed\n``":                                         "  unclosed",
		"| a | b |\n|---|---|\n| 1 | 2 |":                             " a │ b\n───┼───\n 1 │ 2",
		"| n | what |\n|--:|---|\n| 10 | one two three four |\n| 2 |": "  n │ what\n────┼───────────────\n 10 │ one two three\n    │ four\n  2 │",
		"| a |\n|---|\n| x | y |":                                     " a\n───\n x",
		"?a=1&copy=2 \\&amp; &#10;":                                   "?a=1&copy=2 \\&amp;\n&#10;",
		"?a&copy=2 \\&lt; &lt;":                                       "?a&copy=2 &lt; <",
		"[http://a.b](http://a.b)":                                    "http://a.b",
		"![a *b*](c) <d@e.f>":                                         "a b c d@e.f",
		"#":                                                           "",
		"a &#27;[8m b":                                                "a &#27;[8m b",
		"`a &lt; b` &lt; `\\*`":                                       "`a &lt; b` < `\\*`",
		"[docs](http://a.b)\n\n[1]: http://c.d":                       "docs http://a.b\n\n[1]: http://c.d",
		"---\na\n* * *\n- b\n---":                                     rule + "\na\n" + rule + "\n• b\n" + rule,
		"Title\n--- \nb":                                              "Title\nb",
		"Title\n---\na":                                               "Title\na",
		"---":                                                         rule,
	} {
		if got := draw(theme.Plain(), source, 20); got != want {
			t.Errorf("%q drew\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestStylesNestAndOnlyAnAddressIsALink(t *testing.T) {
	r := Renderer{Theme: theme.Plain()}
	got := r.Rows(Split("**a ~~*b*~~** [c](http://d/é) [e](file:///f)")[0], 80)[0]
	for _, want := range []string{
		"\x1b[1m\x1b[3m\x1b[9mb\x1b[m", " c \x1b[4m" + ansi.SetHyperlink("http://d/%C3%A9") + "http://d/é", "e \x1b[4mfile:///f",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func fragments() *rapid.Generator[[]string] {
	return rapid.SliceOf(rapid.SampledFrom([]string{
		"\n", "\n\n", "```", "go", "- ", "1. ", "> ", "# ", "|a|b|\n", "|-|-|\n", "    ", "\t", "**", "`", "日本語✅",
		"word ", "[a](b)", strings.Repeat("é", 1500), strings.Repeat("line\n", 30),
	}))
}

func TestPiecesAreSmallAndIgnoreChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := fragments().Draw(t, "chunks")
		var s Splitter
		var got, done, open []Piece
		for _, chunk := range chunks {
			done, open = s.Write(chunk)
			got = append(got, done...)
		}
		got = append(got, open...)
		if want := Split(strings.Join(chunks, "")); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for _, p := range got {
			if len(p.Source) > 2*maxBytes || strings.Count(p.Source, "\n") > maxLines+2 {
				t.Fatalf("a piece of %d bytes", len(p.Source))
			}
		}
	})
}

func TestRowsFit(t *testing.T) {
	th := theme.New(color.Black, false, nil)
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(fragments().Draw(t, "source"), "")
		width := rapid.IntRange(-2, 80).Draw(t, "width")
		for row := range strings.SplitSeq(draw(th, source, width), "\n") {
			if ansi.StringWidth(row) > max(width, 40) {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
	})
}
