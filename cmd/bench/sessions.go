//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glrs/core/model"
	"glrs/core/model/scripted"
	"glrs/core/session"
)

var (
	earlyStep = figure{"step 10", "µs"}
	lateStep  = figure{"step 2,000", "µs"}
)

func resumeHistory(ctx context.Context, t *trial) (figures, error) {
	id, err := os.ReadFile(filepath.Join(t.dir, "resume"))
	if err != nil {
		return nil, err
	}
	o, err := t.converse(ctx, []string{"--resume", string(id)}, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	return o.figures, holdsAll(o.requests[0], `"Question %d"`, 4990, 4999)
}

const storedSessions = 5000

func addSessions(t *trial) error {
	store := session.Store{Dir: filepath.Join(t.home, ".local/share/glrs/sessions")}
	for n := range storedSessions {
		log := store.Create(t.repo)
		_, asked := log.Append(&session.Entry{Type: session.User, Message: model.Message{Text: fmt.Sprint("Question ", n)}})
		_, answered := log.Append(&session.Entry{Type: session.Assistant, Message: model.Message{Text: markdown(4000)}})
		if err := errors.Join(asked, answered, log.Close()); err != nil {
			return err
		}
	}
	_, err := store.List()
	return err
}

// listSessions prints some of the sessions, all of which it has to look at.
func listSessions(printed int) func(context.Context, *trial) (figures, error) {
	return func(ctx context.Context, t *trial) (figures, error) {
		o, err := t.execute(ctx, []string{"history", "list", "--limit", strconv.Itoa(printed)})
		if got := strings.Count(o.stdout, "\n"); err == nil && got != printed {
			err = fmt.Errorf("it listed %d sessions", got)
		}
		return o.figures, err
	}
}

// compactedSteps times steps from one request to the next, with the cheapest of tools.
func compactedSteps(ctx context.Context, t *trial) (figures, error) {
	if err := writeFile(filepath.Join(t.repo, ".glrs/config.json"), `{"autocompact": "20K"}`); err != nil {
		return nil, err
	}
	read := scripted.Call{Name: "read", Input: map[string]any{"path": "README.md"}}
	o, err := t.converse(ctx, t.unguarded, scripted.Reply{Calls: []scripted.Call{read}, Repeat: 2200}, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	around := func(step, reach int) float64 {
		var gaps []float64
		for i := step - reach; i < step+reach; i++ {
			gaps = append(gaps, 1000*ms(o.requests[i+1].Time.Sub(o.requests[i].Time)))
		}
		slices.Sort(gaps)
		return gaps[reach]
	}
	// The later span is long enough to take in the context at its emptiest and its fullest.
	o.figures[earlyStep], o.figures[lateStep] = around(10, 8), around(2000, 200)
	if !bytes.Contains(o.requests[2000].Body(), []byte("earlier-conversation")) {
		err = errors.New("nothing was folded")
	}
	return o.figures, err
}
