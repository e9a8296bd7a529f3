package extapi

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"glrs/core"
	"glrs/core/catalogue"
	"glrs/core/config"
	"glrs/core/model"
	"glrs/core/text"
)

const (
	// refreshDelay spares a short run the daily refresh, and a session its cost while it starts.
	refreshDelay = time.Second
	// windowWait is how long a server on this machine gets to tell its window before the
	// run goes on. listWait is the same for the lists of all servers. A later answer still counts.
	windowWait = 100 * time.Millisecond
	listWait   = 500 * time.Millisecond
)

func catalogueMembers() group {
	return group{
		"models":    method(listModels),
		"providers": method(func(c call) any { return c.suite.models().Providers() }),
		"saveKey": method(func(c call) any {
			c.check(c.host.keys().Save(c.arg(0, "provider").str(), c.arg(1, "key").strOr("")))
			return nil
		}),
	}
}

func openCatalogue(places config.Places) *catalogue.Catalogue {
	return catalogue.Open(catalogue.Options{
		Dir: filepath.Join(places.Cache, "catalogue"), URL: config.Env("CATALOGUE_URL"),
		Offline: config.Env("OFFLINE") != "", Multipliers: config.Env("PRICE_MULTIPLIERS"),
	})
}

// keys stand beside the extensions' secrets, under a name that no extension can have.
func (h *Host) keys() model.Keys { return model.Keys(filepath.Join(h.Places.Data, "secrets", ".keys")) }

// learnOfModels keeps what is known of models fresh, for as long as the host runs.
func (h *Host) learnOfModels() {
	h.measureModel()
	if h.known.Due() {
		time.AfterFunc(refreshDelay, func() {
			if err := h.known.Refresh(h.ctx); err != nil {
				h.Debug.Printf("%v", err)
			}
		})
	}
	if h.options.Mode == Interactive {
		// A server may have loaded its model only for this turn, or have been started anew.
		h.Agent.Subscribe(func(e core.Event) {
			if _, ended := e.(core.TurnEnded); ended {
				go h.measureModel()
			}
		})
	}
}

// measureModel asks the active model's server for its window.
func (h *Host) measureModel() {
	defer h.reportCatalogue()
	active, err := h.Model()
	if err != nil {
		return
	}
	client := h.present().models()
	p, wait := client.Provider(active.Provider), time.Duration(0)
	if p.Local {
		wait = windowWait
	}
	waitAtMost(wait, func() {
		if err := client.Discover(h.ctx, p, active.ModelID); err != nil {
			h.Debug.Printf("%v", err)
		}
	})
}

func waitAtMost(limit time.Duration, work func()) {
	waiting, done := context.WithTimeout(context.Background(), limit)
	go func() {
		defer done()
		work()
	}()
	<-waiting.Done()
}

func (h *Host) reportCatalogue() {
	for _, problem := range h.known.Problems() {
		h.warn(problem)
	}
}

// listModels gives the models that are known, the active one among them.
func listModels(c call) any {
	h, query := c.host, c.arg(0, "query")
	name, refresh := query.field("provider").strOr(""), query.field("refresh")
	always := refresh.truthy() && !refresh.isString()
	daily := refresh.truthy()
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
