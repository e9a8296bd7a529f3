package extapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"glrs/core/config"
	"glrs/core/model"
	"glrs/core/session"
)

func modelMembers() group {
	return group{
		"model": inSession(func(c call) any {
			if info, err := c.suite.modelOf(c.suite.attended().child); err == nil {
				return info
			}
			return null
		}),
		"setModel": inSession(func(c call) any {
			return c.setModel(c.arg(0, "label").str(), c.arg(1, "variant").strOr(""))
		}),
		"setThinkingLevel": method(setThinkingLevel),
		"usage":            inSession(func(c call) any { return c.suite.attended().usage(c.suite) }),
	}
}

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
	h.mu.Lock()
	choice := h.choice
	h.mu.Unlock()
	if choice.label != "" {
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

func (h *Host) choose(c choice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.choice = c
}

// setModel switches at once. Its promise waits for the model_select handlers.
func (c call) setModel(label, variant string) any {
	info, err := c.suite.models().Info(label)
	if err != nil {
		return c.rejection(err)
	}
	c.host.choose(choice{info.Label, variant})
	e := &session.Entry{Type: session.Model}
	e.Model, e.Variant = c.suite.chosen()
	c.host.Agent.Record(e)
	return c.aside(arg{}, func(ctx context.Context) (any, error) {
		c.host.measureModel()
		if near := c.suite.models().Near(info.Label); near != nil {
			c.host.warn(fmt.Errorf("%s is not a model that glrs knows; did you mean %s?", info.Label, strings.Join(near, " or ")))
		}
		c.suite.tell(ctx, modelSelect, struct {
			Model   string `json:"model"`
			Variant string `json:"variant,omitempty"`
		}{e.Model, e.Variant})
		return undefined, nil
	})
}

func setThinkingLevel(c call) any {
	level := c.arg(0, "level").str()
	active, err := c.suite.model()
	if c.host.options.Mode == CLI {
		err = needsSession(c.member)
	}
	if err != nil {
		return c.rejection(err)
	}
	return c.setModel(active.Label, level)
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
