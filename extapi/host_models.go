package extapi

import (
	"cmp"
	"fmt"
	"slices"

	"glrs/core/config"
	"glrs/core/model"
)

// ModelInfo describes the active model.
type ModelInfo struct {
	model.Info
	Variant string `json:"variant,omitempty"`
}

// choice is a model that was picked while glrs ran.
type choice struct{ label, variant string }

// Model returns the model that the next step will use.
func (h *Host) Model() (ModelInfo, error) { return cmp.Or(h.present(), &suite{host: h}).model() }

func (s *suite) model() (ModelInfo, error) {
	label, variant := s.chosen()
	if label == "" {
		return ModelInfo{}, fmt.Errorf("no model is set: run `glrs init`, pass --model provider/id, or set \"model\" in %s",
			s.host.userConfigFile())
	}
	info, err := s.models().Info(label)
	return ModelInfo{Info: info, Variant: variant}, err
}

// chosen gives the model's label and variant, from the first of these to name
// one: an extension, the command line, the environment, a resumed session, the config.
func (s *suite) chosen() (label, variant string) {
	h := s.host
	if choice := h.choice.Load(); choice != nil {
		return choice.label, cmp.Or(choice.variant, h.Config().Variant)
	}
	if label := cmp.Or(h.options.Model, config.Env("MODEL")); label != "" {
		return label, h.Config().Variant
	}
	if past := h.Agent.Log().Summary(); s.knows(past.Model) {
		return past.Model, cmp.Or(config.Env("VARIANT"), past.Variant)
	}
	return h.Config().Model, h.Config().Variant
}

// NeedsModel reports whether nothing names a model, rightly or wrongly.
func (h *Host) NeedsModel() bool {
	label, _ := h.suite().chosen()
	return label == ""
}

// knows reports whether a label names a model that could be called.
func (s *suite) knows(label string) bool {
	_, err := s.models().Info(label)
	return err == nil
}

// Usage is what a session has spent, and how full its context is.
type Usage struct {
	// Tokens is the input of the latest step, or nil when the context has changed since.
	Tokens  *int         `json:"tokens"`
	Context int          `json:"context,omitempty"`
	Last    *model.Usage `json:"last,omitempty"`
	Total   struct {
		Input  int     `json:"input"`
		Output int     `json:"output"`
		Cached int     `json:"cached"`
		Cost   float64 `json:"cost"`
		Steps  int     `json:"steps"`
	} `json:"total"`
}

// Usage returns the figures of the session so far.
func (h *Host) Usage() Usage { return h.turns.usage(cmp.Or(h.present(), &suite{host: h})) }

func (t *turns) usage(s *suite) Usage {
	info, _ := s.modelOf(t.child)
	sum := t.agent.Log().Summary()
	u := Usage{Context: info.Context, Last: sum.Last}
	if sum.Last != nil {
		u.Tokens = &sum.Last.Input
	}
	u.Total.Input, u.Total.Output, u.Total.Cached = sum.Total.Input, sum.Total.Output, sum.Total.Cached
	u.Total.Cost, u.Total.Steps = sum.Total.Cost, sum.Steps
	return u
}

// ShowsReasoning reports whether the user wants to see reasoning done at an effort.
func (h *Host) ShowsReasoning(variant string) bool {
	switch wanted := h.Config().ReasoningDisplay.(type) {
	case bool:
		return wanted
	case string:
		efforts := []string{"minimal", "low", "medium", "high", "xhigh", "max"}
		return !slices.Contains(efforts, variant) || slices.Index(efforts, variant) >= slices.Index(efforts, wanted)
	}
	return true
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
