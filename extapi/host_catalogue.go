package extapi

import (
	"context"
	"path/filepath"
	"time"

	"glrs/core"
	"glrs/core/catalogue"
	"glrs/core/config"
	"glrs/core/model"
)

const (
	// refreshDelay spares a short run the daily refresh, and a session its cost while it starts.
	refreshDelay = time.Second
	// windowWait is how long a server on this machine gets to tell its window before the
	// run goes on. listWait is the same for the lists of all servers. A later answer still counts.
	windowWait = 100 * time.Millisecond
	listWait   = 500 * time.Millisecond
)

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
