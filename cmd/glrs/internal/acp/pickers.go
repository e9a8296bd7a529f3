package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/extapi/ui"
)

// options gives the commands' pickers the form of the protocol's config options.
func (c *conversation) options(ctx context.Context) []sdk.SessionConfigOption {
	options := []sdk.SessionConfigOption{}
	for _, picker := range c.Pickers(ctx) {
		var values sdk.SessionConfigSelectOptionsUngrouped
		for _, choice := range picker.Choices {
			values = append(values, sdk.SessionConfigSelectOption{
				Value: sdk.SessionConfigValueId(choice.Value), Name: cmp.Or(choice.Label, choice.Value), Description: ifAny(choice.Description),
			})
		}
		options = append(options, sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
			Type: "select", Id: sdk.SessionConfigId(picker.Command), Name: picker.Title,
			Category:     ifAny(sdk.SessionConfigOptionCategory(picker.Kind)),
			CurrentValue: sdk.SessionConfigValueId(picker.Current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &values},
		}})
	}
	return options
}

func ifAny[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// SetSessionConfigOption runs a picker's command with what was picked.
func (a *agent) SetSessionConfigOption(ctx context.Context, req sdk.SetSessionConfigOptionRequest) (none sdk.SetSessionConfigOptionResponse, _ error) {
	picked := req.ValueId
	if picked == nil {
		return none, sdk.NewRequestError(invalidParams, "glrs has no option that is on or off", nil)
	}
	c, err := a.find(picked.SessionId, false)
	if err != nil {
		return none, err
	}
	offered := slices.ContainsFunc(c.Pickers(ctx), func(p ui.Picker) bool {
		return p.Command == string(picked.ConfigId) &&
			slices.ContainsFunc(p.Choices, func(choice ui.Choice) bool { return choice.Value == string(picked.Value) })
	})
	if !offered {
		return none, sdk.NewRequestError(invalidParams, fmt.Sprintf("%q is not a choice of %q", picked.Value, picked.ConfigId), nil)
	}
	c.Submit(ctx, fmt.Sprintf("/%s %s", picked.ConfigId, picked.Value), false)
	c.inOrder(func() {})
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: c.options(ctx)}, nil
}
