package composer

import (
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"glrs/cmd/glrs/internal/ptytest"
	_ "glrs/core/seeded"
)

func press(c *Composer, keys string) {
	for key := range strings.FieldsSeq(keys) {
		c.View(12, 4)
		switch key {
		case "up":
			c.Move(-1)
		case "down":
			c.Move(1)
		case "ctrl+c":
			c.Scrap()
		default:
			c.Press(tea.KeyPressMsg(ptytest.Key(key)))
		}
	}
}

func TestKeys(t *testing.T) {
	for _, k := range []struct{ from, keys, want string }{
		{"a👩‍👩‍👧‸", "left", "a‸👩‍👩‍👧"},
		{"‸e\u0301x", "right", "e\u0301‸x"},
		{"🇩🇪🇫🇷‸", "backspace", "🇩🇪‸"},
		{"‸日本", "delete ctrl+d ctrl+d", "‸"},
		{"one two.go ‸", "alt+left ctrl+left", "one ‸two.go "},
		{"‸one two x", "alt+right ctrl+right", "one two‸ x"},
		{"a\nb‸c\nd", "ctrl+a X end Y home", "a\n‸XbcY\nd"},
		{"a\nb‸c\nd", "ctrl+e ctrl+u", "a\n‸\nd"},
		{"a\nb‸c\nd", "ctrl+k ctrl+k ctrl+y ctrl+y", "a\nbcc‸\nd"},
		{"one two three‸", "ctrl+w alt+backspace backspace ctrl+y", "onetwo ‸"},
		{"‸one two three", "alt+delete ctrl+delete delete ctrl+y", " two‸three"},
		{"a\n‸b", "ctrl+c x ctrl+y", "xa\nb‸"},
		{"日本語\nabcd‸", "up", "日本‸語\nabcd"},
		{"‸wraps after twelve", "down", "wraps after ‸twelve"},
	} {
		c := &Composer{draft: strings.Replace(k.from, "‸", "", 1), caret: strings.Index(k.from, "‸")}
		press(c, k.keys)
		if got := c.Before() + "‸" + c.draft[c.caret:]; got != k.want {
			t.Errorf("%q then %s: got %q, want %q", k.from, k.keys, got, k.want)
		}
	}
}

func TestCaretStaysBetweenGraphemesAndInView(t *testing.T) {
	keys := strings.Fields("left right up down alt+left alt+right home end backspace delete ctrl+w alt+delete ctrl+u ctrl+k ctrl+y ctrl+c")
	bits := []string{"a", " ", "\r\n", "\t", "\u0301", "\u200d", "👩", "🇩", "日本語✅", "\x1b[2J", "a longer run of words"}
	rapid.Check(t, func(t *rapid.T) {
		var c Composer
		t.Repeat(map[string]func(*rapid.T){
			"press":  func(t *rapid.T) { press(&c, rapid.SampledFrom(keys).Draw(t, "key")) },
			"insert": func(t *rapid.T) { c.Insert(rapid.SampledFrom(bits).Draw(t, "text")) },
			"": func(t *rapid.T) {
				count := uniseg.GraphemeClusterCount
				if count(c.Before())+count(c.draft[c.caret:]) != count(c.draft) {
					t.Fatalf("the caret splits a grapheme of %q at %d", c.draft, c.caret)
				}
				view := c.View(rapid.IntRange(-1, 20).Draw(t, "width"), 3)
				if len(view.Rows) > 3 || !strings.HasPrefix(view.Rows[view.Caret].Text, view.Lead) {
					t.Fatalf("bad view %+v", view)
				}
			},
		})
	})
}

func TestOnlyTheNearPartOfALongLineIsLaidOut(t *testing.T) {
	var c Composer
	c.Set(strings.Repeat("naïve 日本語 ", 60_000) + "end")
	press(&c, "up down X")
	rows, _ := c.layout(1)
	if from := rows[0].start; from < len(c.draft)-2*span-4 || !utf8.RuneStart(c.draft[from]) {
		t.Errorf("the layout starts at %d of %d", from, len(c.draft))
	}
	if view := c.View(80, 5); len(view.Rows) != 5 || !strings.Contains(view.Lead, "X") {
		t.Errorf("bad view %+v", view)
	}
}
