//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"glrs/core/catalogue"
)

var toListed, toFound = figure{"to the list", "ms"}, figure{"to a search's result", "ms"}

// addCatalogue caches 3,000 models of one provider.
func addCatalogue(t *trial) error {
	models := make([]catalogue.Model, 3000)
	for i := range models {
		models[i] = catalogue.Model{ID: fmt.Sprint("maker/model-", i), Context: 200_000, InputCost: 3, OutputCost: 15, Tools: new(true)}
	}
	return writeFile(filepath.Join(t.home, ".cache/glrs/catalogue/openrouter.jsonl"), string(catalogue.Encode(models)))
}

// modelPicker opens /model, and searches for the last model in it.
func modelPicker(flag string) func(context.Context, *trial) (figures, error) {
	return func(ctx context.Context, t *trial) (figures, error) {
		t.terminal = []string{flag}
		return t.inTerminal(ctx, func(term *terminal) (figures, error) {
			sleep(ctx, time.Second)
			took := figures{}
			for _, step := range []struct {
				figure
				keys []string
				want string
			}{
				{toListed, []string{"C-u", "/model", "Enter"}, "Which model"},
				{toFound, []string{"l-2999", "Enter"}, "model-2999"},
			} {
				start := time.Now()
				if _, err := term.tmux(ctx, append([]string{"send-keys"}, step.keys...)...); err != nil {
					return nil, err
				}
				if err := term.await(ctx, step.want, 10*time.Second, time.Millisecond); err != nil {
					return nil, err
				}
				took[step.figure] = ms(time.Since(start))
			}
			return took, nil
		})
	}
}
