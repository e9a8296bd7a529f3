package extapi

import (
	"context"

	"glrs/core/text"
	"glrs/extapi/ui"
)

// ask puts a question to the user once no other is open. The answer is nil if
// they dismiss it, or if there is nobody to ask.
func (h *Host) ask(ctx context.Context, q ui.Question) (*ui.Answer, error) {
	if h.surface == nil {
		return nil, nil
	}
	defer h.unasked.Pause()()
	select {
	case h.asking <- struct{}{}:
		defer func() { <-h.asking }()
		return h.surface.Ask(ctx, q)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// agrees asks a question of yes or no, with a label for each. Only a yes counts as one.
func (h *Host) agrees(ctx context.Context, title string, body []text.Line, no, yes string) bool {
	answer, _ := h.ask(ctx, ui.Question{Title: title, Body: body, Choices: []ui.Choice{
		{Value: "no", Label: no, Key: "n", Effect: ui.Denies},
		{Value: "yes", Label: yes, Key: "y", Effect: ui.Allows},
	}})
	return answer != nil && answer.Value == "yes"
}
