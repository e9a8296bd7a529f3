// Package menu holds the lists that the user chooses from: [List], for commands
// and completions, and [Picker], which puts a question.
package menu

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

// An Item is one row of a list.
type Item struct {
	Name, Description string
	// Key, if set, is shown as the key that chooses the item.
	Key string
	// Value is what choosing the item gives.
	Value string
}

// A List is items with one of them highlighted.
type List struct {
	items   []Item
	at, top int
	clipped bool // the last view cut the highlighted row short
}

// Set replaces the items, and highlights the first.
func (l *List) Set(items []Item) { *l = List{items: items} }

// Refill replaces the items, and leaves the highlight on an item that stays.
func (l *List) Refill(items []Item) {
	was, _ := l.Selected()
	l.items, l.at = items, max(0, slices.Index(items, was))
}

// Len counts the items.
func (l *List) Len() int { return len(l.items) }

// Selected returns the highlighted item, if there are any.
func (l *List) Selected() (Item, bool) {
	if len(l.items) == 0 {
		return Item{}, false
	}
	return l.items[l.at], true
}

// Move moves the highlight, round the ends.
func (l *List) Move(by int) {
	if n := len(l.items); n > 0 {
		l.at = ((l.at+by)%n + n) % n
	}
}

// View draws at most height rows. When the items do not fit, the last row counts those out of view.
func (l *List) View(th *theme.Theme, width, height int) []string {
	fit := len(l.items)
	if fit > height {
		fit = max(height-1, 1)
	}
	fit = min(fit, len(l.items))
	l.top = max(0, min(max(l.top, l.at-fit+1), l.at, len(l.items)-fit))
	shown, column := l.items[l.top:l.top+fit], 0
	for _, item := range shown {
		column = max(column, min(ansi.StringWidth(item.Name), width/2))
	}
	var rows []string
	for i, item := range shown {
		line := item.line(l.top+i == l.at, column)
		if l.top+i == l.at {
			l.clipped = item.Description != "" && ansi.StringWidth(line.String()) > width
		}
		rows = append(rows, th.Row(line, width))
	}
	var more []string
	if l.top > 0 {
		more = append(more, fmt.Sprintf("↑ %d more", l.top))
	}
	if below := len(l.items) - l.top - fit; below > 0 {
		more = append(more, fmt.Sprintf("↓ %d more", below))
	}
	if more != nil && height > 1 {
		rows = append(rows, th.Paint(text.Muted, "  "+strings.Join(more, "  ")))
	}
	return rows
}

func (item Item) line(highlighted bool, column int) text.Line {
	oneRow := func(s string) string { return strings.ReplaceAll(text.Reveal(s), "\n", " ") }
	sign, name := text.Span{Text: "  "}, text.Span{Text: oneRow(item.Name)}
	if highlighted {
		sign = text.Span{Text: "▸ ", Tone: text.Accent, Fill: true}
		name.Tone, name.Bold = text.Accent, true
	}
	line := text.Line{sign}
	if item.Key != "" {
		line = append(line, text.Span{Text: oneRow(item.Key) + "  ", Tone: text.Warning})
	}
	line = append(line, name)
	if item.Description != "" {
		gap := strings.Repeat(" ", 2+max(0, column-ansi.StringWidth(name.Text)))
		line = append(line, text.Span{Text: gap + oneRow(item.Description), Tone: text.Muted})
	}
	return line
}

// Filter returns the items that match a query in any letter case, best first
// and otherwise in their order. With loose, a description may match too, and so
// may a name that has the query's letters in order.
func Filter(items []Item, query string, loose bool) []Item {
	query = strings.ToLower(strings.TrimSpace(query))
	if query == "" {
		return items
	}
	words := strings.Fields(query)
	var ranked [6][]int
	matches := 0
	for i := range items {
		item := &items[i]
		name := strings.ToLower(item.Name)
		base := name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]
		var rank int
		switch {
		case base == query, name == query:
		case strings.HasPrefix(base, query), strings.HasPrefix(name, query):
			rank = 1
		case strings.Contains(base, query):
			rank = 2
		case hasAll(name, words):
			rank = 3
		case loose && item.Description != "" && hasAll(name+" "+strings.ToLower(item.Description), words):
			rank = 4
		case loose && hasInOrder(name, query):
			rank = 5
		default:
			continue
		}
		ranked[rank], matches = append(ranked[rank], i), matches+1
	}
	found := make([]Item, 0, matches)
	for _, rank := range ranked {
		for _, i := range rank {
			found = append(found, items[i])
		}
	}
	return found
}

func hasAll(s string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s, word) })
}

func hasInOrder(s, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(s, letter)
		if at < 0 {
			return false
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
	}
	return true
}
