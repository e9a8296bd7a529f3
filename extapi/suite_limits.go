package extapi

import (
	"context"
	"time"

	"glrs/extapi/clock"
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

// clockOf returns the clock of the agent that ctx works for.
func (h *Host) clockOf(ctx context.Context) *clock.Clock {
	if ch := childOf(ctx); ch != nil {
		return &ch.clock
	}
	return &h.clock
}
