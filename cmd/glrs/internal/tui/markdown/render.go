package markdown

import (
	"html"
	"regexp"
	"strings"
	"sync"

	glamour "charm.land/glamour/v2/ansi"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	gtext "github.com/yuin/goldmark/text"
	gutil "github.com/yuin/goldmark/util"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

// maxDepth is how deep quotes nest. Deeper ones show their markers as text.
const maxDepth = 8

// A Renderer draws pieces in one theme. Glamour styles the text and lays out
// tables; lists and quotes are indented here, so that wrapped rows hang.
type Renderer struct {
	Theme *theme.Theme

	parser    parser.Parser
	unwrapped renderer.Renderer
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
	case len(source) >= 3 && strings.Trim(source, "-*_ ") == "":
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

func (r *Renderer) prose(source string, width int) []string {
	width = max(width, 1)
	// Glamour decodes entities, and one such as &#27; would come out as an escape.
	decoded := html.UnescapeString(html.UnescapeString(source))
	styled, err := r.style(source, width)
	if err != nil || decoded != text.Clean(decoded) {
		return r.Theme.Block(text.Lines(source, ""), width)
	}
	var rows []string
	for line := range strings.SplitSeq(strings.Trim(styled, "\n"), "\n") {
		if ansi.StringWidth(line) > width {
			line = lipgloss.Wrap(line, width, "")
		}
		rows = append(rows, strings.Split(line, "\n")...)
	}
	return rows
}

func (r *Renderer) style(source string, width int) (string, error) {
	if r.parser == nil {
		r.parser, r.unwrapped = newParser(), r.glamour(0)
	}
	raw, draw := []byte(source), r.unwrapped
	document := r.parser.Parse(gtext.NewReader(raw))
	isTable := document.HasChildren() && document.LastChild().Kind() == east.KindTable
	if isTable {
		draw = r.glamour(min(width, tableWidth(source)))
	}
	var b strings.Builder
	err := draw.Render(&b, protectCode(document, raw), document)
	styled := b.String()
	if isTable {
		styled = grid().ReplaceAllStringFunc(styled, func(lines string) string { return r.Theme.Paint(theme.Border, lines) })
	}
	if first, rest, _ := strings.Cut(styled, "\n"); strings.TrimSpace(first) == "" {
		styled = rest
	}
	return styled, err
}

var grid = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[─┼│]+`) })

// protectCode points the code spans under a node at escaped copies of their
// text, added to the source, because Glamour decodes entities in them too.
func protectCode(node ast.Node, source []byte) []byte {
	if leaf, ok := node.(*ast.Text); ok && node.Parent().Kind() == ast.KindCodeSpan {
		start := len(source)
		source = append(source, html.EscapeString(string(leaf.Value(source)))...)
		leaf.Segment = gtext.NewSegment(start, len(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		source = protectCode(child, source)
	}
	return source
}

// tableWidth returns the cells that a table needs to wrap nothing.
func tableWidth(source string) (total int) {
	widest := map[int]int{}
	for line := range strings.Lines(source) {
		for i, cell := range strings.Split(strings.Trim(line, "| \n"), "|") {
			widest[i] = max(widest[i], ansi.StringWidth(strings.TrimSpace(cell)))
		}
	}
	for _, cells := range widest {
		total += cells + len(" | ")
	}
	return total
}

// newParser leaves out HTML and link definitions, which would draw as nothing:
// in a reply, Vec<String> is text.
func newParser() parser.Parser {
	at := gutil.Prioritized
	return parser.NewParser(
		parser.WithBlockParsers(at(parser.NewSetextHeadingParser(), 1), at(parser.NewATXHeadingParser(), 2),
			at(parser.NewParagraphParser(), 3)),
		parser.WithInlineParsers(at(parser.NewCodeSpanParser(), 1), at(parser.NewLinkParser(), 2),
			at(parser.NewAutoLinkParser(), 3), at(parser.NewEmphasisParser(), 4), at(extension.NewStrikethroughParser(), 5)),
		parser.WithParagraphTransformers(at(extension.NewTableParagraphTransformer(), 1)),
		parser.WithASTTransformers(at(extension.NewTableASTTransformer(), 1)),
	)
}

func (r *Renderer) glamour(width int) renderer.Renderer {
	toned := func(tone text.Tone) (style glamour.StylePrimitive) {
		if hex, ok := r.Theme.Colours[tone]; ok {
			style.Color = &hex
		}
		return style
	}
	styles := glamour.StyleConfig{Link: toned(text.Muted), LinkText: toned(text.Accent), Image: toned(text.Muted)}
	styles.Heading.Bold, styles.Strong.Bold, styles.Emph.Italic = new(true), new(true), new(true)
	styles.Strikethrough.CrossedOut, styles.Link.Underline, styles.H1.Underline = new(true), new(true), new(true)
	styles.H1.Color, styles.H2.Color = toned(text.Highlight).Color, toned(text.Highlight).Color
	styles.Code.StylePrimitive = toned(text.Accent)
	if styles.Code.Color == nil {
		styles.Code.Prefix, styles.Code.Suffix = "`", "`"
	}
	options := glamour.Options{Styles: styles, WordWrap: width, PreserveNewLines: true, InlineTableLinks: true}
	return renderer.NewRenderer(renderer.WithNodeRenderers(gutil.Prioritized(glamour.NewRenderer(options), 1)))
}
