package extapi

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// The time limits, unless the config gives others.
const (
	handlerTimeout = time.Minute
	toolTimeout    = 10 * time.Minute
)

func milliseconds(configured float64, fallback time.Duration) time.Duration {
	if configured == 0 {
		return fallback
	}
	const aYear = 365 * 24 * 3600 * 1000
	return time.Duration(min(configured, aYear) * float64(time.Millisecond))
}

// timedOut is the cause with which a clock ends a context.
type timedOut struct{ after time.Duration }

func (t timedOut) Error() string { return fmt.Sprintf("timed out after %gs", t.after.Seconds()) }

// A clock measures time limits. It stands still while an extension waits for
// the user or for a model, since that time is not the extension's.
// Each agent has one, so that no agent's wait lifts the limits of another.
type clock struct {
	// base, if set, is the clock that this one runs on.
	base *clock

	mu      sync.Mutex
	waits   int
	since   time.Time     // when it last stopped
	stopped time.Duration // before that
}

// clockOf returns the clock of the agent that ctx works for.
func (h *Host) clockOf(ctx context.Context) *clock {
	if ch := childOf(ctx); ch != nil {
		return &ch.clock
	}
	return &h.clock
}

// pause stops the clock until resume is called.
func (c *clock) pause() (resume func()) {
	c.shift(1)
	return sync.OnceFunc(func() { c.shift(-1) })
}

// run sets a pause aside until stop is called, for an extension's work inside a wait.
func (c *clock) run() (stop func()) {
	c.shift(-1)
	return func() { c.shift(1) }
}

func (c *clock) shift(waits int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.base.now()
	if c.waits > 0 {
		c.stopped += now.Sub(c.since)
	}
	c.waits, c.since = c.waits+waits, now
}

func (c *clock) now() time.Time {
	if c == nil {
		return time.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waits > 0 {
		return c.since.Add(-c.stopped)
	}
	return c.base.now().Add(-c.stopped)
}

// limit returns a context that ends with [timedOut] once the clock has run for d.
// It counts in short laps, so a suspended process loses one lap however long it sleeps.
func (c *clock) limit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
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
		cancel(timedOut{d})
	}()
	return ctx, func() { cancel(nil) }
}
