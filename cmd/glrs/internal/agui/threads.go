package agui

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"glrs/cmd/glrs/internal/served"
)

// handover is how long a run waits for the one before it, which may have just been cancelled.
const handover = 3 * time.Second

var (
	errRunning = errors.New("this thread has a run under way; wait for its end, or close its connection")
	errFull    = errors.New("every thread that the server may hold has a run under way; try again, or raise --max-threads")
)

// threads are the conversations that are open. A closed one lives on in its log.
type threads struct {
	setup   served.Setup
	root    string
	options Options
	// opening bounds the threads that load their extensions at once.
	opening chan struct{}

	mu      sync.Mutex
	slots   map[string]*slot
	stopped bool
}

// A slot is a thread's place. A run holds it, and so does closing it.
type slot struct {
	id     string
	thread *thread
	// held is nil while the slot is free, and is closed when it is given back.
	held  chan struct{}
	used  time.Time
	timer *time.Timer
}

func newThreads(setup served.Setup, root string, options Options) *threads {
	return &threads{
		setup: setup, root: root, options: options,
		opening: make(chan struct{}, 4*runtime.NumCPU()), slots: map[string]*slot{},
	}
}

// take returns a thread for one run, and opens it if need be.
func (ts *threads) take(ctx context.Context, id string) (*slot, error) {
	for tooLong := time.After(handover); ; {
		s, busy, err := ts.claim(id)
		switch {
		case err != nil:
			return nil, err
		case s != nil && s.id != id:
			ts.close(s)
		case s != nil:
			return s, ts.open(ctx, s)
		default:
			select {
			case <-busy:
			case <-tooLong:
				return nil, errRunning
			}
		}
	}
}

// claim takes the slot of a thread or, if there is no room for it, the one to close first.
func (ts *threads) claim(id string) (s *slot, busy chan struct{}, err error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	switch s = ts.slots[id]; {
	case ts.stopped:
		return nil, nil, errors.New("the server is stopping")
	case s != nil && s.held != nil:
		return nil, s.held, nil
	case s == nil && len(ts.slots) < ts.options.MaxThreads:
		s = &slot{id: id}
		ts.slots[id] = s
	case s == nil:
		for _, other := range ts.slots {
			if other.held == nil && (s == nil || other.closesBefore(s)) {
				s = other
			}
		}
		if s == nil {
			return nil, nil, errFull
		}
	}
	s.hold()
	return s, nil, nil
}

// closesBefore puts last the threads whose turns wait for their clients.
func (s *slot) closesBefore(other *slot) bool {
	if waits := s.thread.turn != nil; waits != (other.thread.turn != nil) {
		return !waits
	}
	return s.used.Before(other.used)
}

func (s *slot) hold() {
	if s.held = make(chan struct{}); s.timer != nil {
		s.timer.Stop()
	}
}

func (ts *threads) open(ctx context.Context, s *slot) (err error) {
	if s.thread != nil {
		return nil
	}
	setup := ts.setup
	setup.Named = digest(ts.root, s.id)
	ts.opening <- struct{}{}
	s.thread, err = openThread(ctx, setup)
	<-ts.opening
	if err != nil {
		ts.close(s)
	}
	return err
}

// release gives a slot back after a run.
func (ts *threads) release(s *slot) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	close(s.held)
	s.held, s.used = nil, time.Now()
	s.timer = time.AfterFunc(ts.options.Idle, func() {
		ts.mu.Lock()
		idle := s.held == nil && time.Since(s.used) >= ts.options.Idle
		if idle {
			s.hold()
		}
		ts.mu.Unlock()
		if idle {
			ts.close(s)
		}
	})
}

// close ends the thread of a slot that the caller holds.
func (ts *threads) close(s *slot) {
	if s.thread != nil {
		if err := s.thread.close(); err != nil {
			fmt.Fprintf(ts.options.Stderr, "glrs: thread %q: %v\n", s.id, err)
		}
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.slots, s.id)
	close(s.held)
}

// closeAll closes each thread once its run has ended, and lets no more open.
func (ts *threads) closeAll() {
	for {
		ts.mu.Lock()
		ts.stopped = true
		var held []chan struct{}
		for _, s := range ts.slots {
			if s.held == nil {
				s.hold()
				go ts.close(s)
			}
			held = append(held, s.held)
		}
		ts.mu.Unlock()
		if held == nil {
			return
		}
		for _, given := range held {
			<-given
		}
	}
}
