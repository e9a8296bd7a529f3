//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"

	"glrs/core/catalogue"
)

var toListed, toFound = figure{"to the list", "ms"}, figure{"to a search's result", "ms"}

// addCatalogue caches the models of one provider.
func addCatalogue(t *trial) error {
	models := make([]catalogue.Model, t.size)
	for i := range models {
		models[i] = catalogue.Model{ID: fmt.Sprint("maker/model-", i), Context: 200_000, InputCost: 3, OutputCost: 15, Tools: new(true)}
	}
	return writeFile(filepath.Join(t.home, ".cache/glrs/catalogue/openrouter.jsonl"), string(catalogue.Encode(models)))
}

// modelPicker opens /model, and searches for the last model in it.
func modelPicker(flag string) task {
	return func(ctx context.Context, t *trial) (figures, error) {
		t.terminal = []string{flag}
		last := fmt.Sprint("l-", t.size-1)
		return t.timeKeys(ctx,
			stroke{toListed, keys("C-u", "/model", "Enter"), "Which model"},
			stroke{toFound, keys(last, "Enter"), "mode" + last})
	}
}
