package menu

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/ptytest"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

func items(names string) (list []Item) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, Item{Name: name, Value: name})
	}
	return list
}

func press(p *Picker, keys string) (answer string) {
	for key := range strings.FieldsSeq(keys) {
		answer, _ = p.Press(tea.KeyPressMsg(ptytest.Key(key)))
	}
	return answer
}

func view(p *Picker, height int) string {
	rows, _, _ := p.View(theme.Plain(), 60, height)
	return ansi.Strip(strings.Join(rows, "\n"))
}

func TestFilterPutsTheBestFirst(t *testing.T) {
	got := Filter(items("m/a/i/n other main/x domain.go cmd/Main.go main"), "main", true)
	if want := items("main main/x cmd/Main.go domain.go m/a/i/n"); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestListScrollsWithTheHighlight(t *testing.T) {
	var l List
	l.Set(items("a b c d e f g"))
	l.Move(3)
	got := ansi.Strip(strings.Join(l.View(theme.Plain(), 40, 3), "|"))
	if want := "  c|▸ d|  ↑ 2 more  ↓ 3 more"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnswers(t *testing.T) {
	hot := []Item{{Name: "No", Key: "n", Value: "no"}, {Name: "Allow", Key: "y", Value: "yes"}}
	for _, c := range []struct {
		choices             []Item
		initial, keys, want string
	}{
		{items("red green blue"), "green", "down enter", "blue"},
		{items("red green blue"), "", "b l enter", "blue"},
		{items("red green blue"), "", "z enter backspace up enter", "blue"},
		{hot, "", "y", "yes"},
		{hot, "", "a l l enter", "no"},
		{nil, "ab", "left x enter", "axb"},
	} {
		if got := press(NewPicker("Which?", nil, c.choices, c.initial, false), c.keys); got != c.want {
			t.Errorf("%s: got %q, want %q", c.keys, got, c.want)
		}
	}
}

func TestSecretIsMasked(t *testing.T) {
	p := NewPicker("Key?", nil, nil, "", true)
	p.Paste("sk-123\n")
	if got := view(p, 10); strings.Contains(got, "123") || !strings.Contains(got, "••••••") || press(p, "enter") != "sk-123" {
		t.Errorf("drew\n%s", got)
	}
}

func TestLongBodyScrollsAndKeepsTheChoices(t *testing.T) {
	p := NewPicker("Run?", text.Lines(strings.Repeat("line\n", 20)+"the end", ""), items("yes no"), "", false)
	if got := view(p, 12); strings.Count(got, "\n") != 11 || !strings.Contains(got, "rows 1-6 of 21") || !strings.Contains(got, "▸ yes") {
		t.Errorf("drew\n%s", got)
	}
	press(p, "pgdown pgdown pgdown")
	if got := view(p, 12); !strings.Contains(got, "the end") {
		t.Errorf("drew\n%s", got)
	}
}
