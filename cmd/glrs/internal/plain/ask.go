package plain

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"glrs/core/text"
	"glrs/extapi/ui"
)

// maxChoices is how many choices are listed. The others can be searched for.
const maxChoices = 20

// A question is one that the user has in front of them.
type question struct {
	ui.Question
	// all are the choices that were given. Choices are those that a search has left.
	all       []ui.Choice
	editor    *editor
	withdrawn <-chan struct{}
	// alone fires when a hot key has had no key after it.
	alone <-chan time.Time
	reply chan *ui.Answer
}

func newQuestion(ctx context.Context, asked ui.Question) *question {
	q := &question{Question: asked, all: asked.Choices, editor: newEditor("? ", nil), withdrawn: ctx.Done(), reply: make(chan *ui.Answer, 1)}
	q.editor.secret = asked.Secret
	if len(asked.Choices) == 0 {
		q.editor.insert(asked.Initial)
	}
	return q
}

// Ask draws a question, and waits until it is answered or ctx ends.
func (p *prompt) Ask(ctx context.Context, asked ui.Question) (*ui.Answer, error) {
	q := newQuestion(ctx, asked)
	// Once the question is handed over, asks is nil and only the answer is awaited.
	for asks := p.asks; ; asks = nil {
		select {
		case asks <- q:
		case answer := <-q.reply:
			return answer, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.left:
			return nil, nil
		}
	}
}

func (q *question) String() string {
	var b strings.Builder
	b.WriteString("\n" + q.Title + "\n")
	for _, line := range q.Body {
		b.WriteString("│ " + line.String() + "\n")
	}
	for i, c := range q.Choices[:min(len(q.Choices), maxChoices)] {
		fmt.Fprintf(&b, "  [%s] %s", q.keyOf(i), c.Label)
		if c.Description != "" {
			b.WriteString(": " + c.Description)
		}
		if q.Initial != "" && c.Value == q.Initial {
			b.WriteString(" (Enter)")
		}
		b.WriteString("\n")
	}
	if more := len(q.Choices) - maxChoices; more > 0 {
		fmt.Fprintf(&b, "  and %d more, which you can search for by typing\n", more)
	}
	return text.Clean(b.String())
}

func (q *question) keyOf(choice int) string {
	if key := q.Choices[choice].Key; key != "" {
		return key
	}
	return strconv.Itoa(choice + 1)
}

// hot returns the choice that a key picks without Enter, or nil.
func (q *question) hot(typed string) *ui.Choice {
	if typed == "" || q.editor.line != "" {
		return nil
	}
	return q.first(func(c ui.Choice) bool { return c.Key == typed })
}

// named returns the choice that the line gives by number, value or label, or nil.
func (q *question) named() *ui.Choice {
	line := strings.TrimSpace(q.editor.line)
	if line == "" {
		return q.first(func(c ui.Choice) bool { return q.Initial != "" && c.Value == q.Initial })
	}
	for i := range q.Choices {
		if q.keyOf(i) == line {
			return &q.Choices[i]
		}
	}
	return q.first(func(c ui.Choice) bool {
		return strings.EqualFold(c.Value, line) || strings.EqualFold(c.Label, line)
	})
}

// search leaves the choices that hold every word of the line, and reports whether there are any.
// Choices with keys of their own are too few to need it.
func (q *question) search() bool {
	words := strings.Fields(strings.ToLower(q.editor.line))
	found := slices.DeleteFunc(slices.Clone(q.all), func(c ui.Choice) bool {
		label := strings.ToLower(c.Label)
		return c.Key != "" || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) })
	})
	if len(found) > 0 {
		q.Choices, q.Body = found, nil
	}
	return len(found) > 0
}

func (q *question) first(fits func(ui.Choice) bool) *ui.Choice {
	if i := slices.IndexFunc(q.all, fits); i >= 0 {
		return &q.all[i]
	}
	return nil
}
