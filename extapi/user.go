package extapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glrs/core"
	"glrs/core/text"
)

// userMembers speak to the user, on whatever surface there is.
func userMembers() group {
	return group{
		"print": method(func(c call) any {
			tone := c.arg(1, "tone").toneOr(text.Muted)
			c.host.Agent.Publish(core.Printed{Lines: c.arg(0, "content").content(tone)})
			return nil
		}),
		"warn": method(func(c call) any {
			c.host.warn(errors.New(c.arg(0, "text").str()))
			return nil
		}),
		"ask":    method(askUser),
		"canAsk": property(func(e *extension) any { return e.host.surface != nil }),
		"reveal": method(func(c call) any { return text.Reveal(c.arg(0, "text").str()) }),
	}
}

// A Question asks for one of its Choices or, when it has none, for a text.
type Question struct {
	Title string `json:"title"`
	// Body is what the question is about, such as a command or a diff.
	Body    []text.Line `json:"-"`
	Choices []Choice    `json:"-"`
	// Initial is the value that is selected, or the text that is there, at first.
	Initial string `json:"initial"`
	// Secret hides the text as it is typed.
	Secret bool `json:"secret"`
	// CallID names the tool call that waits for the answer, if there is one.
	CallID string `json:"callId"`
}

// Accepts reports whether a value that came from outside is an answer to the question.
func (q Question) Accepts(value string) bool {
	return len(q.Choices) == 0 || slices.ContainsFunc(q.Choices, func(choice Choice) bool { return choice.Value == value })
}

// A Choice is one answer that a question offers.
type Choice struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Key is a character that picks the choice at once.
	Key string `json:"key"`
	// Effect is set in a question that asks for permission.
	Effect Effect `json:"effect"`
}

// An Effect says what a choice does to a request for permission.
type Effect string

// The effects. The lasting ones hold for more than this once.
const (
	Allows       Effect = "allow"
	AllowsAlways Effect = "allow-always"
	Denies       Effect = "deny"
	DeniesAlways Effect = "deny-always"
)

// An Answer is the Value of the choice that the user made, or the text that they typed.
type Answer struct{ Value string }

func askUser(c call) any {
	given := c.arg(0, "question").object()
	q := Question{
		Title:   strings.ReplaceAll(text.Reveal(given.field("title").str()), "\n", " "),
		Initial: given.field("initial").strOr(""), CallID: given.field("callId").strOr(""),
	}
	given.field("secret").decodeIfGiven(&q.Secret)
	if body := given.field("body"); !body.missing() {
		q.Body = body.revealed()
	}
	for _, item := range given.field("choices").items() {
		var choice Choice
		if item.isString() {
			choice.Value = item.str()
		} else {
			// There may be thousands, and the way through JSON is slow.
			field := func(name string) string { return item.object().field(name).strOr("") }
			choice = Choice{field("value"), field("label"), field("description"), field("key"), Effect(field("effect"))}
		}
		choice.Label, choice.Description = oneLine(cmp.Or(choice.Label, choice.Value)), oneLine(choice.Description)
		q.Choices = append(q.Choices, choice)
	}
	ctx, cancel := c.rt.ContextOf(given.field("signal").Value)
	return c.rt.Async(func(context.Context) (any, error) {
		defer cancel()
		if answer, _ := c.host.ask(ctx, q); answer != nil {
			return answer.Value, nil
		}
		return null, nil
	})
}

// ask puts a question to the user once no other is open. The answer is nil if
// they dismiss it, or if there is nobody to ask.
func (h *Host) ask(ctx context.Context, q Question) (*Answer, error) {
	if h.surface == nil {
		return nil, nil
	}
	defer h.unasked.pause()()
	select {
	case h.asking <- struct{}{}:
		defer func() { <-h.asking }()
		return h.surface.Ask(ctx, q)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func oneLine(s string) string { return strings.ReplaceAll(text.Clean(s), "\n", " ") }

// content reads a string or Line[]. Text that has no tone gets the given one.
func (a arg) content(tone text.Tone) []text.Line {
	if a.isString() {
		return text.Lines(a.str(), tone)
	}
	lines := a.lines()
	for _, line := range lines {
		for i := range line {
			line[i].Tone = cmp.Or(line[i].Tone, tone)
		}
	}
	return lines
}

// revealed is content for the user to judge: control characters are spelt out,
// since removing a sequence could hide part of a command.
func (a arg) revealed() []text.Line {
	if a.isString() {
		return text.Lines(text.Reveal(a.str()), "")
	}
	return a.linesThrough(func(s string) string { return strings.ReplaceAll(text.Reveal(s), "\n", "␊") })
}

// lines reads Line[], and makes its text safe to draw.
func (a arg) lines() []text.Line { return a.linesThrough(oneLine) }

func (a arg) linesThrough(safe func(string) string) []text.Line {
	lines := []text.Line{}
	if !a.isArray() {
		a.mustBe("an array of lines, each an array of spans")
	}
	for _, row := range a.items() {
		line := text.Line{}
		for _, span := range row.items() {
			line = append(line, text.Span{
				Text: safe(span.field("text").str()), Tone: span.field("tone").toneOr(""),
				Bold: span.field("bold").truthy(), Italic: span.field("italic").truthy(),
				Underline: span.field("underline").truthy(), Fill: span.field("fill").truthy(),
			})
		}
		lines = append(lines, line)
	}
	return lines
}

func (a arg) toneOr(fallback text.Tone) text.Tone {
	tone := text.Tone(a.strOr(string(fallback)))
	if tone != fallback && !slices.Contains(text.Tones, tone) {
		a.mustBe(fmt.Sprintf("one of %v", text.Tones))
	}
	return tone
}
