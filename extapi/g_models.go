package extapi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/internal/arg"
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
			return c.setModel(c.arg(0, "label").Str(), c.arg(1, "variant").StrOr(""))
		}),
		"setThinkingLevel": method(setThinkingLevel),
		"usage":            inSession(func(c call) any { return c.suite.attended().usage(c.suite) }),
	}
}

// setModel switches at once. Its promise waits for the model_select handlers.
func (c call) setModel(label, variant string) any {
	info, err := c.suite.models().Info(label)
	if err != nil {
		return c.rejection(err)
	}
	c.host.choice.Store(&choice{info.Label, variant})
	e := &session.Entry{Type: session.Model}
	e.Model, e.Variant = c.suite.chosen()
	c.host.Agent.Record(e)
	return c.aside(arg.Value{}, func(ctx context.Context) (any, error) {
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
	level := c.arg(0, "level").Str()
	active, err := c.suite.model()
	if c.host.options.Mode == CLI {
		err = needsSession(c.member)
	}
	if err != nil {
		return c.rejection(err)
	}
	return c.setModel(active.Label, level)
}

func catalogueMembers() group {
	return group{
		"models":    method(listModels),
		"providers": method(func(c call) any { return c.suite.models().Providers() }),
		"saveKey": method(func(c call) any {
			c.check(c.host.keys().Save(c.arg(0, "provider").Str(), c.arg(1, "key").StrOr("")))
			return nil
		}),
	}
}

// listModels gives the models that are known, the active one among them.
func listModels(c call) any {
	h, query := c.host, c.arg(0, "query")
	name, refresh := query.Field("provider").StrOr(""), query.Field("refresh")
	always := refresh.Truthy() && !refresh.IsString()
	daily := refresh.Truthy()
	return c.rt.Async(func(ctx context.Context) (any, error) {
		defer h.reportCatalogue()
		if always || daily && h.known.Due() {
			if err := h.known.Refresh(ctx); err != nil {
				return nil, err
			}
		}
		if name != "" {
			return c.suite.modelsOf(ctx, name)
		}
		return c.suite.allModels(), nil
	})
}

func (s *suite) modelsOf(ctx context.Context, name string) ([]model.Info, error) {
	client := s.models()
	p, ids := client.Provider(name), []string{}
	for _, known := range client.Providers() {
		ids = append(ids, known.ID)
	}
	if !slices.Contains(ids, p.ID) {
		return nil, fmt.Errorf("there is no provider %q%s; there are %s", name, text.Suggest(name, ids), strings.Join(ids, ", "))
	}
	err := client.Discover(ctx, p, "")
	known := s.listed(client, p)
	if len(known) > 0 {
		return known, nil
	}
	return []model.Info{}, err
}

func (s *suite) allModels() []model.Info {
	client, known := s.models(), []model.Info{}
	providers, wait := client.Providers(), listWait
	if s.host.options.Mode == CLI {
		wait = time.Minute
	}
	waitAtMost(wait, func() {
		var asked sync.WaitGroup
		for _, p := range providers {
			asked.Go(func() { _ = client.Discover(s.host.ctx, p, "") }) // most local servers are not running
		}
		asked.Wait()
	})
	for _, p := range providers {
		known = append(known, s.listed(client, p)...)
	}
	return known
}

func (s *suite) listed(client *model.Client, p model.ProviderInfo) []model.Info {
	known := client.List(p.ID)
	active, unset := s.model()
	isActive := func(info model.Info) bool { return info.Label == active.Label }
	if unset == nil && active.Provider == p.ID && !slices.ContainsFunc(known, isActive) {
		known = append(known, active.Info)
	}
	return known
}
