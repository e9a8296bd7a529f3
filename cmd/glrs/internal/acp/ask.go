package acp

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/model"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// Ask puts a question as a request for permission or, if it is none and the
// editor can draw one, as a form. The protocol has no safe way to ask for a secret.
func (c *conversation) Ask(ctx context.Context, q ui.Question) (*ui.Answer, error) {
	if !c.known.Load() {
		return nil, served.ErrLater
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	var call atomic.Pointer[running]
	c.inOrder(func() { call.Store(c.shown.running[q.CallID]) })
	c.agent.mu.Lock()
	forms := c.agent.forms
	c.agent.mu.Unlock()

	var answer *ui.Answer
	permission := slices.ContainsFunc(q.Choices, func(choice ui.Choice) bool { return choice.Effect != "" })
	switch {
	case forms && !permission && !q.Secret:
		answer = c.askInForm(ctx, q)
	case len(q.Choices) > 0:
		answer = c.askPermission(ctx, q, call.Load())
	}
	if answer != nil && !q.Accepts(answer.Value) {
		answer = nil
	}
	return answer, ctx.Err()
}

// askPermission asks beside the call that waits. Any other question is shown as a call of its own.
func (c *conversation) askPermission(ctx context.Context, q ui.Question, call *running) *ui.Answer {
	id, title, after := sdk.ToolCallId(q.CallID), q.Title, sdk.ToolCallStatusInProgress
	if call != nil {
		title = call.title
	} else {
		id, after = sdk.ToolCallId(model.NewCallID()), sdk.ToolCallStatusCompleted
		c.send(sdk.StartToolCall(id, title, sdk.WithStartStatus(sdk.ToolCallStatusPending)))
	}
	defer c.send(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(after)))

	req := sdk.RequestPermissionRequest{SessionId: c.id, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: id, Title: sdk.PatchSet(title), Status: sdk.PatchSet(sdk.ToolCallStatusPending),
		Content: sdk.PatchSet(verbatim(q.Title + "\n" + text.Plain(q.Body))),
	}}
	for _, choice := range q.Choices {
		req.Options = append(req.Options, sdk.PermissionOption{
			OptionId: sdk.PermissionOptionId(choice.Value), Name: nameOf(choice), Kind: optionKind(choice.Effect),
		})
	}
	answered, err := c.agent.editor.RequestPermission(ctx, req)
	if err != nil || answered.Outcome.Selected == nil {
		return nil
	}
	return &ui.Answer{Value: string(answered.Outcome.Selected.OptionId)}
}

func nameOf(choice ui.Choice) string {
	if choice.Description == "" {
		return choice.Label
	}
	return choice.Label + ": " + choice.Description
}

func optionKind(effect ui.Effect) sdk.PermissionOptionKind {
	switch effect {
	case ui.AllowsAlways:
		return sdk.PermissionOptionKindAllowAlways
	case ui.Denies:
		return sdk.PermissionOptionKindRejectOnce
	case ui.DeniesAlways:
		return sdk.PermissionOptionKindRejectAlways
	default:
		return sdk.PermissionOptionKindAllowOnce
	}
}

func (c *conversation) askInForm(ctx context.Context, q ui.Question) *ui.Answer {
	const name = "answer"
	field := &sdk.ElicitationPropertySchemaString{Type: "string"}
	if q.Initial != "" {
		field.Default = &q.Initial
	}
	for _, choice := range q.Choices {
		field.OneOf = append(field.OneOf, sdk.EnumOption{Const: choice.Value, Title: nameOf(choice)})
	}
	answered, err := c.agent.editor.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Mode: "form", Message: core.Paragraphs(q.Title, strings.TrimSuffix(text.Plain(q.Body), "\n")),
		Session: &sdk.ElicitationSessionScope{SessionId: c.id},
		RequestedSchema: sdk.ElicitationSchema{
			Type: "object", Required: []string{name}, Properties: map[string]sdk.ElicitationPropertySchema{name: {String: field}},
		},
	}})
	if err != nil || answered.Accept == nil || answered.Accept.Content[name].String == nil {
		return nil
	}
	return &ui.Answer{Value: string(*answered.Accept.Content[name].String)}
}
