package markdown

import (
	"math"
	"strings"

	"charm.land/lipgloss/v2"
	grid "charm.land/lipgloss/v2/table"
	east "github.com/yuin/goldmark/extension/ast"

	"glrs/cmd/glrs/internal/tui/theme"
)

var positions = map[east.Alignment]lipgloss.Position{east.AlignCenter: lipgloss.Center, east.AlignRight: lipgloss.Right}

// table draws a table as narrow as its cells allow, and wraps them if that is over width.
func (r *Renderer) table(node *east.Table, source []byte, width int) []string {
	var rows [][]string
	widths := make([]int, len(node.Alignments))
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			drawn := r.Theme.Row(r.lines(cell, source)[0], math.MaxInt)
			widths[len(cells)] = max(widths[len(cells)], lipgloss.Width(drawn))
			cells = append(cells, drawn)
		}
		rows = append(rows, cells)
	}
	natural := -1
	for _, cells := range widths {
		natural += cells + len(" | ")
	}
	drawn := grid.New().Headers(rows[0]...).Rows(rows[1:]...).Width(min(width, natural)).
		Border(lipgloss.NormalBorder()).BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		BorderStyle(lipgloss.NewStyle().Foreground(lipgloss.Color(r.Theme.Colours[theme.Border]))).
		StyleFunc(func(_, column int) lipgloss.Style {
			return lipgloss.NewStyle().Padding(0, 1).Align(positions[node.Alignments[column]])
		})
	return strings.Split(strings.TrimRight(drawn.String(), "\n"), "\n")
}
