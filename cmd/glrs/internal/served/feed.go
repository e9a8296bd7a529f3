package served

import (
	"sync"

	"glrs/core"
)

// A Feed holds events for one reader, so that a slow client never holds up the agent.
// A surface may push events of its own, to have them keep their place in the order.
type Feed struct {
	// Ready receives when Take may have something.
	Ready chan struct{}

	mu     sync.Mutex
	events []core.Event
}

func newFeed() *Feed { return &Feed{Ready: make(chan struct{}, 1)} }

// Push adds an event. It never waits.
func (f *Feed) Push(e core.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, e)
	select {
	case f.Ready <- struct{}{}:
	default:
	}
}

// Take removes the oldest event, or returns nil if there is none.
func (f *Feed) Take() (e core.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.events) > 0 {
		e, f.events[0] = f.events[0], nil
		f.events = f.events[1:]
	}
	return e
}

// Drop removes every event.
func (f *Feed) Drop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = nil
}
