// Package stopwatch measures how long glrs has had for a piece of work. Unlike a
// clock, it leaves out the time for which the process was stopped or asleep, and
// most of the time that a busy machine gave to others.
package stopwatch

import (
	"context"
	"time"
)

// Laps is the number of laps in which a limit is best spent.
const Laps = 20

// A Stopwatch is read once at the end of each lap. The zero value is ready.
type Stopwatch struct {
	used time.Duration // processor time, at the end of the last lap
	at   time.Time
}

// Lap returns how much counts of a lap that was meant to take d.
func (s *Stopwatch) Lap(d time.Duration) time.Duration {
	last := *s
	*s = Stopwatch{processorTime(), time.Now()}
	return counted(d, s.at.Sub(last.at), s.used-last.used)
}

// counted is the whole lap if the process chose to wait through it, and otherwise the processor
// time that it got. That is taken to be a fifth at least, so that every limit is reached.
func counted(lap, took, used time.Duration) time.Duration {
	if idle, punctual := used < lap/200, took < 2*lap; idle && punctual {
		return lap
	}
	return min(max(used, lap/5), lap)
}

// WithTimeout returns a context that ends once a stopwatch has counted the limit.
// Its cause is then [context.DeadlineExceeded].
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		var s Stopwatch
		for left := limit; left > 0; left -= s.Lap(limit / Laps) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(limit / Laps):
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(nil) }
}
