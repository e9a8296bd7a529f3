package markdown

import (
	"bufio"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	ghtml "github.com/yuin/goldmark/renderer/html"
	gtext "github.com/yuin/goldmark/text"
	gutil "github.com/yuin/goldmark/util"

	"glrs/core/text"
)

// proseParser leaves out HTML and link definitions, which would draw as nothing:
// in a reply, Vec<String> is text.
var proseParser = sync.OnceValue(func() parser.Parser {
	at := gutil.Prioritized
	return parser.NewParser(
		parser.WithBlockParsers(at(parser.NewSetextHeadingParser(), 1), at(parser.NewATXHeadingParser(), 2),
			at(parser.NewParagraphParser(), 3)),
		parser.WithInlineParsers(at(parser.NewCodeSpanParser(), 1), at(parser.NewLinkParser(), 2),
			at(parser.NewAutoLinkParser(), 3), at(parser.NewEmphasisParser(), 4), at(extension.NewStrikethroughParser(), 5)),
		parser.WithParagraphTransformers(at(extension.NewTableParagraphTransformer(), 1)),
		parser.WithASTTransformers(at(extension.NewTableASTTransformer(), 1)),
	)
})

// prose draws headings, paragraphs and tables.
func (r *Renderer) prose(source string, width int) (rows []string) {
	raw, width := []byte(source), max(width, 1)
	for block := proseParser().Parse(gtext.NewReader(raw)).FirstChild(); block != nil; block = block.NextSibling() {
		if grid, ok := block.(*east.Table); ok {
			rows = append(rows, r.table(grid, raw, width)...)
		} else {
			rows = append(rows, r.Theme.Block(r.lines(block, raw), width)...)
		}
	}
	if rows == nil {
		return []string{""}
	}
	return rows
}

// lines returns the styled text of a block.
func (r *Renderer) lines(block ast.Node, source []byte) []text.Line {
	p := pen{source: source, colourless: len(r.Theme.Colours) == 0, lines: make([]text.Line, 1)}
	p.draw(block, text.Span{})
	return p.lines
}

// A pen turns nodes into lines. Each node takes the style of its parent, and adds its own.
type pen struct {
	source     []byte
	colourless bool
	lines      []text.Line
}

func (p *pen) draw(node ast.Node, style text.Span) {
	switch node := node.(type) {
	case *ast.Text:
		p.text(node, style)
	case *ast.Heading:
		style.Bold, style.Underline = true, node.Level == 1
		if node.Level <= 2 {
			style.Tone = text.Highlight
		}
	case *ast.Emphasis:
		style.Italic, style.Bold = style.Italic || node.Level == 1, style.Bold || node.Level > 1
	case *east.Strikethrough:
		style.Struck = true
	case *ast.CodeSpan:
		style.Tone = text.Accent
		if p.colourless {
			p.write("`", style)
			defer p.write("`", style)
		}
	case *ast.AutoLink:
		p.address(string(node.Label(p.source)))
	case *ast.Link:
		p.link(node, decode(node.Destination), style)
		return
	case *ast.Image:
		p.link(node, decode(node.Destination), style)
		return
	}
	p.children(node, style)
}

func (p *pen) children(node ast.Node, style text.Span) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.draw(child, style)
	}
}

func (p *pen) text(node *ast.Text, style text.Span) {
	if words := node.Value(p.source); node.IsRaw() {
		p.write(strings.ReplaceAll(string(words), "\n", " "), style)
	} else {
		p.write(decode(words), style)
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		p.lines = append(p.lines, nil)
	}
}

// link shows the address after its label, so that a label cannot hide where it leads.
func (p *pen) link(node ast.Node, address string, style text.Span) {
	if only, ok := node.FirstChild().(*ast.Text); node.HasChildren() &&
		(!ok || only.NextSibling() != nil || string(only.Value(p.source)) != address) {
		style.Tone = text.Accent
		p.children(node, style)
		p.write(" ", text.Span{})
	}
	p.address(address)
}

func (p *pen) address(address string) {
	style := text.Span{Tone: text.Muted, Underline: true}
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		style.Link = string(gutil.URLEscape([]byte(address), false))
	}
	p.write(address, style)
}

func (p *pen) write(words string, style text.Span) {
	line := &p.lines[len(p.lines)-1]
	style.Text = words
	*line = append(*line, style)
}

// decode resolves escapes and entities, unless one such as &#27; would give a control character.
func decode(source []byte) string {
	raw := string(source)
	if !strings.ContainsAny(raw, `\&`) {
		return raw
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(source))
	ghtml.DefaultWriter.Write(w, source)
	_ = w.Flush()
	if decoded := html.UnescapeString(escaped.String()); decoded == text.Clean(decoded) && !strings.Contains(decoded, "\n") {
		return decoded
	}
	return raw
}
