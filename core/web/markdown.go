package web

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// Markdown repeats a prefix on each line of a nested block, and fills a table
// out to a full grid. Past these limits such markup becomes plain paragraphs.
const (
	maxNesting     = 12
	maxGridPerCell = 20
)

// maxLinkGrowth bounds a page's links, once absolute, as a multiple of the page and its address.
// Those past it stay as they were written.
const maxLinkGrowth = 8

// markdown converts the part of a page that is worth reading.
func markdown(ctx context.Context, page string, address *url.URL) (string, error) {
	doc, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", fmt.Errorf("its HTML cannot be read: %w", err)
	}
	for _, node := range named(doc, "base") {
		if other, err := address.Parse(dom.GetAttributeOr(node, "href", "")); err == nil {
			address = other
		}
	}
	room := maxLinkGrowth * (len(page) + len(address.String()))
	simplify(doc, func(link string) string {
		if room <= 0 {
			return absolute(url.Parse, link)
		}
		link = absolute(address.Parse, link)
		room -= len(link)
		return link
	}, 0)
	title := ""
	if titles := named(doc, "title"); len(titles) > 0 {
		title = strings.Join(strings.Fields(dom.CollectText(titles[0])), " ")
	}
	if mains := named(doc, "main"); len(mains) == 1 {
		doc = mains[0]
	}
	untitled := len(named(doc, "h1")) == 0

	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
		),
	)).ConvertNode(doc, converter.WithContext(ctx))
	if untitled && title != "" && len(text) > 0 {
		return "# " + title + "\n\n" + string(text), err
	}
	return string(text), err
}

func named(top *html.Node, names ...string) (found []*html.Node) {
	for node := range top.Descendants() {
		if node.Type == html.ElementNode && slices.Contains(names, node.Data) {
			found = append(found, node)
		}
	}
	return found
}

// simplify drops what a reader skips, makes links absolute and applies the limits.
func simplify(parent *html.Node, resolve func(link string) string, nesting int) {
	for _, node := range slices.Collect(parent.ChildNodes()) {
		if node.Type != html.ElementNode {
			continue
		}
		depth := nesting
		switch node.Data {
		case "nav", "svg", "template", "select":
			parent.RemoveChild(node)
			continue
		case "ul", "ol", "blockquote", "table":
			if depth++; depth > maxNesting || node.Data == "table" && sparse(node) {
				node.Data = "div"
			}
		}
		for i, attribute := range node.Attr {
			if attribute.Key == "href" || attribute.Key == "src" {
				node.Attr[i].Val = resolve(attribute.Val)
			}
		}
		simplify(node, resolve, depth)
	}
}

func absolute(parse func(string) (*url.URL, error), link string) string {
	to, err := parse(strings.TrimSpace(link))
	if err != nil || to.Scheme == "data" || to.Scheme == "javascript" {
		return ""
	}
	return to.String()
}

// sparse reports whether a table's grid would be far larger than its markup.
func sparse(grid *html.Node) bool {
	span := func(cell *html.Node, key string) int {
		n, _ := strconv.Atoi(dom.GetAttributeOr(cell, key, ""))
		return min(max(n, 1), 1<<20)
	}
	var cells, width, height, covered int
	for y, row := range named(grid, "tr") {
		columns := 0
		for _, cell := range dom.AllChildElements(row) {
			across, down := span(cell, "colspan"), span(cell, "rowspan")
			cells, columns, covered, height = cells+1, columns+across, covered+across*down, max(height, y+down)
		}
		width = max(width, columns)
	}
	return max(width*height, covered) > cells*maxGridPerCell
}
