package extapi

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"glrs/core"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// userMembers speak to the user, on whatever surface there is.
func userMembers() group {
	return group{
		"print": method(func(c call) any {
			tone := c.arg(1, "tone").ToneOr(text.Muted)
			c.host.Agent.Publish(core.Printed{Lines: c.arg(0, "content").Content(tone)})
			return nil
		}),
		"warn": method(func(c call) any {
			c.host.warn(errors.New(c.arg(0, "text").Str()))
			return nil
		}),
		"ask":    method(askUser),
		"canAsk": property(func(e *extension) any { return e.host.surface != nil }),
		"reveal": method(func(c call) any { return text.Reveal(c.arg(0, "text").Str()) }),
	}
}

func askUser(c call) any {
	given := c.arg(0, "question").Object()
	q := ui.Question{
		Title:   strings.ReplaceAll(text.Reveal(given.Field("title").Str()), "\n", " "),
		Initial: given.Field("initial").StrOr(""), CallID: given.Field("callId").StrOr(""),
	}
	given.Field("secret").DecodeIfGiven(&q.Secret)
	if body := given.Field("body"); !body.Missing() {
		q.Body = body.Revealed()
	}
	for _, item := range given.Field("choices").Items() {
		var choice ui.Choice
		if item.IsString() {
			choice.Value = item.Str()
		} else {
			// There may be thousands, and the way through JSON is slow.
			field := func(name string) string { return item.Object().Field(name).StrOr("") }
			choice = ui.Choice{
				Value: field("value"), Label: field("label"), Description: field("description"),
				Key: field("key"), Effect: ui.Effect(field("effect")),
			}
		}
		choice.Label, choice.Description = text.OneLine(cmp.Or(choice.Label, choice.Value)), text.OneLine(choice.Description)
		q.Choices = append(q.Choices, choice)
	}
	return c.request(given, func(ctx context.Context) (any, error) {
		if answer, _ := c.host.ask(ctx, q); answer != nil {
			return answer.Value, nil
		}
		return null, nil
	})
}
