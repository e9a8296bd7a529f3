package extapi

import (
	"context"
	"slices"

	"glrs/core/model"
)

// A TabCompleter is an extension's `complete` function: it tells a shell what may
// be typed next after a subcommand or a flag. The zero one has nothing to tell.
type TabCompleter struct{ callback }

func tabCompleterOf(spec arg) TabCompleter {
	if complete := spec.field("complete"); !complete.missing() {
		return TabCompleter{complete.function()}
	}
	return TabCompleter{}
}

// Complete returns what could stand where the user has typed the start of a
// word, after the words before. With files, it leaves the shell to offer those.
func (c TabCompleter) Complete(ctx context.Context, typed string, before []string) (found []Completion, files bool, err error) {
	if c.fn == nil {
		return nil, true, nil
	}
	err = c.await(ctx, func(result arg) {
		files = result.missing()
		for _, item := range result.items() {
			if item.isString() {
				found = append(found, Completion{Name: item.str()})
			} else {
				found = append(found, Completion{Name: item.field("name").str(), Description: item.field("description").strOr("")})
			}
		}
	}, typed, append([]string{}, before...))
	return found, files, err
}

// UsableModels lists the known models that lack no credentials. It asks no server.
func (h *Host) UsableModels() (usable []model.Info) {
	s := h.suite()
	client := s.models()
	for _, p := range client.Providers() {
		if len(p.Missing) == 0 {
			usable = slices.Concat(usable, s.listed(client, p))
		}
	}
	return usable
}
