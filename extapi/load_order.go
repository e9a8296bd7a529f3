package extapi

import (
	"context"
	"sync"
	"sync/atomic"
)

// Extensions change in place, between the parts of a turn. Whatever must meet
// one set of them from start to end, such as a tool call and its guards, takes
// a hold. A change waits until there is no hold, and new holds wait for it.

// updates puts changes and holds in order. What a change does is in load_updates.go.
type updates struct {
	updating  chan struct{} // holds the one update that is under way
	updated   chan struct{} // wakes the watcher after one
	reloadDue atomic.Bool   // the next one is to load everything afresh

	mu       sync.Mutex
	loaded   *suite
	loading  chan struct{} // open while the extensions are changing
	holds    int
	released chan struct{} // open while there are holds
}

// lockSettled takes the lock at a moment when no change is under way.
func (u *updates) lockSettled() {
	u.mu.Lock()
	for u.loading != nil {
		loading := u.loading
		u.mu.Unlock()
		<-loading
		u.mu.Lock()
	}
}

// suite returns the extensions in force. It waits while they are being
// changed, so a member must use its own extension's suite instead.
func (u *updates) suite() *suite {
	u.lockSettled()
	defer u.mu.Unlock()
	return u.loaded
}

// present returns the extensions in force without waiting, or nil before the first load.
func (u *updates) present() *suite {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.loaded
}

// hold keeps the extensions as they are until release is called. Holds may nest.
func (u *updates) hold() (release func()) {
	u.lockSettled()
	defer u.mu.Unlock()
	if u.holds++; u.holds == 1 {
		u.released = make(chan struct{})
	}
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.holds--; u.holds == 0 {
			close(u.released)
			u.released = nil
		}
	}
}

func (u *updates) held() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.holds > 0
}

// alone runs f when no update is under way, and keeps the next one waiting.
func (u *updates) alone(ctx context.Context, f func() error) error {
	select {
	case u.updating <- struct{}{}:
		defer func() { <-u.updating }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await returns the suite once it is neither held nor changing. With claim, it
// is then the caller's to pass to [Host.change].
func (u *updates) await(ctx context.Context, claim bool) (*suite, error) {
	for ctx.Err() == nil {
		u.mu.Lock()
		s, busy := u.loaded, u.loading
		if busy == nil {
			busy = u.released
		}
		if busy == nil && claim {
			u.loading = make(chan struct{})
		}
		u.mu.Unlock()
		if busy == nil {
			return s, nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// commit ends a change by putting s in force. It refuses a suite that has died
// meanwhile, unless the host is closing and no other can be made.
func (u *updates) commit(s *suite, closing bool) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if s.dead.Load() && !closing {
		return false
	}
	u.loaded = s
	close(u.loading)
	u.loading = nil
	return true
}

// bury marks s as dead, and reports whether the caller has claimed the change that
// replaces it. A change that is under way finds the suite dead, and does that itself.
func (u *updates) bury(s *suite) (claimed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	s.dead.Store(true)
	if u.loading != nil || u.loaded != s {
		return false
	}
	u.loading = make(chan struct{})
	return true
}
