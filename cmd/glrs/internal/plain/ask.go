package plain

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"glrs/core/text"
	"glrs/extapi"
)

// maxChoices is how many choices are listed. The others can be typed.
const maxChoices = 50

// A question is one that the user has in front of them.
type question struct {
	extapi.Question
	editor    *editor
	withdrawn <-chan struct{}
	reply     chan *extapi.Answer
}

// Ask draws a question, and waits until it is answered or ctx ends.
func (p *prompt) Ask(ctx context.Context, asked extapi.Question) (*extapi.Answer, error) {
	q := &question{asked, newEditor("? ", nil), ctx.Done(), make(chan *extapi.Answer, 1)}
	q.editor.secret = asked.Secret
	if len(asked.Choices) == 0 {
		q.editor.insert(asked.Initial)
	}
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
		fmt.Fprintf(&b, "  and %d more, which can be typed by name\n", more)
	}
	return text.Clean(b.String())
}

func (q *question) keyOf(choice int) string {
	if key := q.Choices[choice].Key; key != "" {
		return key
	}
	return strconv.Itoa(choice + 1)
}

// hot returns the choice that a key picks at once, or nil.
func (q *question) hot(typed string) *extapi.Choice {
	if typed == "" || q.editor.line != "" {
		return nil
	}
	return q.first(func(c extapi.Choice) bool { return c.Key == typed })
}

// named returns the choice that the line gives by number, value or label, or nil.
func (q *question) named() *extapi.Choice {
	line := strings.TrimSpace(q.editor.line)
	if line == "" {
		return q.first(func(c extapi.Choice) bool { return q.Initial != "" && c.Value == q.Initial })
	}
	for i := range q.Choices {
		if q.keyOf(i) == line {
			return &q.Choices[i]
		}
	}
	return q.first(func(c extapi.Choice) bool {
		return strings.EqualFold(c.Value, line) || strings.EqualFold(c.Label, line)
	})
}

func (q *question) first(fits func(extapi.Choice) bool) *extapi.Choice {
	if i := slices.IndexFunc(q.Choices, fits); i >= 0 {
		return &q.Choices[i]
	}
	return nil
}
