package runtime

import (
	"fmt"
	"sync/atomic"
	"time"

	"glrs/runtime/internal/bundle"
)

// The budget is spent in ticks rather than measured on a clock, so a suspended process loses one
// tick however long it sleeps.
const ticksPerBudget = 20

// positionWait is how long an interrupted VM gets to say where it was. Native code never does.
const positionWait = 250 * time.Millisecond

// The watchdog gives up on a runtime whose loop stays in one job for too long.
type watchdog struct {
	r         *Runtime
	timer     *time.Timer
	ticks     atomic.Int32 // spent by the running job, or one of the states below
	blocked   atomic.Int32
	position  chan *Error
	abandoned chan struct{} // closed once Stuck has returned
}

const (
	watchdogIdle  = -1
	watchdogFired = -2
)

func (w *watchdog) init(r *Runtime) {
	w.r, w.position, w.abandoned = r, make(chan *Error, 1), make(chan struct{})
	w.ticks.Store(watchdogIdle)
	w.timer = time.AfterFunc(time.Hour, w.tick)
	w.timer.Stop()
}

func (w *watchdog) arm() { w.timer.Reset(w.r.options.Budget / ticksPerBudget) }

func (w *watchdog) start() {
	w.ticks.Store(0)
	w.arm()
}

// finish reports whether the job ended in time.
func (w *watchdog) finish() bool {
	w.timer.Stop()
	for {
		ticks := w.ticks.Load()
		if ticks == watchdogFired || w.ticks.CompareAndSwap(ticks, watchdogIdle) {
			return ticks != watchdogFired
		}
	}
}

func (w *watchdog) fired() bool { return w.ticks.Load() == watchdogFired }

func (w *watchdog) tick() {
	switch ticks := w.ticks.Load(); {
	case ticks < 0:
	case w.blocked.Load() > 0:
		w.arm()
	case ticks+1 < ticksPerBudget:
		w.ticks.CompareAndSwap(ticks, ticks+1)
		w.arm()
	case w.ticks.CompareAndSwap(ticks, watchdogFired):
		w.abandon()
	}
}

func (w *watchdog) abandon() {
	r := w.r
	culprit, stopped := r.Current(), &Error{}
	r.vm.Interrupt(ErrStopped)
	select {
	case stopped = <-w.position:
	case <-time.After(positionWait):
	}
	stopped.Message = fmt.Sprintf("ran for %v without yielding and was stopped; look for an endless loop", r.options.Budget)
	stopped.cause = ErrStopped
	if r.options.Stuck != nil && r.ctx.Err() == nil {
		r.options.Stuck(culprit, stopped)
	}
	r.cancel(ErrStopped)
	close(w.abandoned)
}

// stoppedAt tells abandon where the code was. The first to tell is the innermost.
func (w *watchdog) stoppedAt(at bundle.Position) {
	select {
	case w.position <- errorAt(at, ""):
	default:
	}
}

// Blocking runs f, a wait in Go that the watchdog is not to count. f must run no JavaScript.
// Loop only.
func (r *Runtime) Blocking(f func()) {
	r.watchdog.blocked.Add(1)
	defer r.watchdog.blocked.Add(-1)
	f()
}
