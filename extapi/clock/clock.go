// Package clock measures the time limits of extensions.
//
//	ctx, cancel := c.Limit(ctx, time.Minute) // ends with [TimedOut]
//	resume := c.Pause()                      // while the user or a model is awaited
//
// [Hurry] cuts short what was begun with [UnlessHurried], when the process must end.
package clock

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// TimedOut is the cause with which a clock ends a context.
type TimedOut struct{ After time.Duration }

func (t TimedOut) Error() string { return fmt.Sprintf("timed out after %gs", t.After.Seconds()) }

// A Clock measures time limits. It stands still while an extension waits for
// the user or for a model, since that time is not the extension's.
// Each agent has one, so that no agent's wait lifts the limits of another.
type Clock struct {
	// Base, if set, is the clock that this one runs on.
	Base *Clock

	mu      sync.Mutex
	waits   int
	since   time.Time     // when it last stopped
	stopped time.Duration // before that
}

// Pause stops the clock until resume is called.
func (c *Clock) Pause() (resume func()) {
	c.shift(1)
	return sync.OnceFunc(func() { c.shift(-1) })
}

// Run sets a pause aside until stop is called, for an extension's work inside a wait.
func (c *Clock) Run() (stop func()) {
	c.shift(-1)
	return func() { c.shift(1) }
}

func (c *Clock) shift(waits int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.Base.now()
	if c.waits > 0 {
		c.stopped += now.Sub(c.since)
	}
	c.waits, c.since = c.waits+waits, now
}

func (c *Clock) now() time.Time {
	if c == nil {
		return time.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waits > 0 {
		return c.since.Add(-c.stopped)
	}
	return c.Base.now().Add(-c.stopped)
}

// Limit returns a context that ends with [TimedOut] once the clock has run for d.
// It counts in short laps, so a suspended process loses one lap however long it sleeps.
func (c *Clock) Limit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	then := c.now()
	go func() {
		for left := d; left > 0; {
			lap := min(max(left, 50*time.Millisecond), time.Second)
			select {
			case <-ctx.Done():
				return
			case <-time.After(lap):
			}
			now := c.now()
			left, then = left-min(now.Sub(then), lap), now
		}
		cancel(TimedOut{After: d})
	}()
	return ctx, func() { cancel(nil) }
}
