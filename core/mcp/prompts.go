package mcp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxPrompts = 500

// A Prompt is a message that a server writes for the user to send.
type Prompt struct {
	Name        string                `json:"name"`
	Description string                `json:"description"`
	Arguments   []*sdk.PromptArgument `json:"arguments,omitempty"`
}

// listPrompts returns as many as it gets: a server's tools are of use without them.
func listPrompts(ctx context.Context, session *sdk.ClientSession) []Prompt {
	prompts := []Prompt{}
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Prompts == nil {
		return prompts
	}
	ctx, cancel := patience(ctx)
	defer cancel()
	for listed, err := range withoutNulls(session.Prompts(ctx, nil)) {
		if err != nil || len(prompts) == maxPrompts {
			break
		}
		arguments := slices.DeleteFunc(slices.Clone(listed.Arguments), func(it *sdk.PromptArgument) bool { return it == nil })
		prompts = append(prompts, Prompt{listed.Name, cmp.Or(listed.Description, listed.Title), arguments})
	}
	return prompts
}

// Prompt fills a prompt in, and returns its messages as one.
func (s *Server) Prompt(ctx context.Context, name string, arguments map[string]string) (Result, error) {
	return ask(ctx, s, func(session *sdk.ClientSession) (Result, error) {
		answer, err := session.GetPrompt(ctx, &sdk.GetPromptParams{Name: name, Arguments: arguments})
		if err != nil {
			return Result{}, err
		}
		var whole sdk.CallToolResult
		for _, message := range answer.Messages {
			if message != nil {
				whole.Content = append(whole.Content, message.Content)
			}
		}
		return resultOf(&whole), nil
	})
}
