package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"glrs/core/text"
)

type search struct {
	query   string // in lower case
	pattern *regexp.Regexp
	hit     place
}

// Search marks a text wherever it is in view, in any letter case, and goes to
// the nearest place at or above the bottom of the view that has it. It reports
// whether there is one. An empty text ends the search.
func (t *Transcript) Search(query string) bool {
	t.search = search{query: strings.ToLower(query), hit: t.end()}
	if query == "" {
		return true
	}
	t.pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(query))
	if len(t.shown) > 0 {
		t.hit = t.shown[len(t.shown)-1]
		t.hit.row++
	}
	return t.Next(-1)
}

// Next goes to the next hit below (1) or above (-1), round the end if need be.
func (t *Transcript) Next(by int) bool {
	n, from := len(t.blocks), t.hit
	if t.pattern == nil || n == 0 {
		return false
	}
	from.block = min(from.block, n-1)
	for step := range n + 1 {
		at, ok := t.find((from.block+n+step*by)%n, by, func(at place) bool {
			return step > 0 || by*cmp.Or(at.part-from.part, at.row-from.row) > 0
		})
		if !ok {
			continue
		}
		if t.hit = at; !slices.Contains(t.shown, at) {
			t.held, t.top = true, at
			t.Scroll(-t.height / 2)
		}
		return true
	}
	return false
}

// find returns a block's first wanted hit, in a direction. It opens a block whose hits are folded away.
func (t *Transcript) find(i, by int, wanted func(place) bool) (place, bool) {
	b := t.filledIn(t.blocks[i])
	drawn := slices.Concat(b.lines, b.drawing.Lines, b.drawing.Call)
	if !t.in(b.text) && !t.in(string(b.Input)) && !t.in(b.Tool) && !t.in(text.Plain(drawn)) {
		return place{}, false
	}
	for n := range t.parts(i) {
		if by < 0 {
			n = len(b.parts) - 1 - n
		}
		rows := t.matches(i, n)
		if by < 0 {
			slices.Reverse(rows)
		}
		for _, row := range rows {
			if at := (place{i, n, row}); wanted(at) {
				return at, true
			}
		}
	}
	if b.folds() && !b.open && wanted(place{block: i}) && wanted(place{block: i, part: len(b.parts)}) {
		t.flip(b)
		return t.find(i, by, wanted)
	}
	return place{}, false
}

func (t *Transcript) in(s string) bool { return strings.Contains(strings.ToLower(s), t.query) }

// matches returns the rows of a part that have the query. One that wrapping
// has split counts for the part's first row.
func (t *Transcript) matches(i, n int) (found []int) {
	source := t.parts(i)[n].source
	if source != "" && !t.in(source) {
		return nil
	}
	rows := t.rows(i, n)
	for row, drawn := range rows {
		if t.in(ansi.Strip(drawn)) {
			found = append(found, row)
		}
	}
	if found == nil && source != "" && len(rows) > 0 {
		return []int{0}
	}
	return found
}

// marked returns a row with the query shown up in it.
func (t *Transcript) marked(row string, at place) string {
	if t.pattern == nil {
		return row
	}
	style := lipgloss.NewStyle().Reverse(true)
	if at == t.hit {
		style = style.Bold(true).Underline(true).Foreground(lipgloss.Color(t.look.Theme.Colours[text.Warning]))
	}
	plain := ansi.Strip(row)
	var ranges []lipgloss.Range
	for _, m := range t.pattern.FindAllStringIndex(plain, -1) {
		ranges = append(ranges, lipgloss.NewRange(ansi.StringWidth(plain[:m[0]]), ansi.StringWidth(plain[:m[1]]), style))
	}
	return lipgloss.StyleRanges(row, ranges...)
}
