package stopwatch

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestWhatCountsOfALap(t *testing.T) {
	const lap, ms = 250 * time.Millisecond, time.Millisecond
	for name, c := range map[string]struct{ took, used, want time.Duration }{
		"an endless loop":         {lap, lap, lap},
		"work on several cores":   {lap, 4 * lap, lap},
		"a wait for a pipe":       {lap, ms / 10, lap},
		"half of a core":          {lap, lap / 2, lap / 2},
		"a twentieth of a core":   {lap, lap / 20, lap / 5},
		"no turn on a core":       {3 * lap, 0, lap / 5},
		"suspended for the night": {8 * time.Hour, ms, lap / 5},
	} {
		if got := counted(lap, c.took, c.used); got != c.want {
			t.Errorf("%s: %v counted, want %v", name, got, c.want)
		}
	}
}

func TestTimeoutEnds(t *testing.T) {
	ctx, cancel := WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if <-ctx.Done(); !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		t.Errorf("got %v", context.Cause(ctx))
	}
}
