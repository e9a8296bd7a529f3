package runtime

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"glrs/internal/stopwatch"
	"glrs/runtime/internal/bundle"
)

// positionWait is how long an interrupted VM gets to say where it was. Native code never does.
const positionWait = 250 * time.Millisecond

// The watchdog gives up on a runtime whose loop stays in one job for too long. It goes by a
// stopwatch, so that a suspended process or a busy machine costs nobody an extension.
type watchdog struct {
	r         *Runtime
	timer     *time.Timer
	spent     atomic.Int64 // nanoseconds, by the running job, or one of the states below
	blocked   atomic.Int32
	position  chan *Error
	abandoned chan struct{} // closed once Stuck has returned

	ticking   sync.Mutex // the last tick of one job may meet the first of the next
	stopwatch stopwatch.Stopwatch
}

const (
	watchdogIdle  = -1
	watchdogFired = -2
)

func (w *watchdog) init(r *Runtime) {
	w.r, w.position, w.abandoned = r, make(chan *Error, 1), make(chan struct{})
	w.spent.Store(watchdogIdle)
	w.timer = time.AfterFunc(time.Hour, w.tick)
	w.timer.Stop()
}

func (w *watchdog) arm() { w.timer.Reset(w.r.options.Budget / stopwatch.Laps) }

func (w *watchdog) start() {
	w.spent.Store(0)
	w.arm()
}

// finish reports whether the job ended in time.
func (w *watchdog) finish() bool {
	w.timer.Stop()
	for {
		spent := w.spent.Load()
		if spent == watchdogFired || w.spent.CompareAndSwap(spent, watchdogIdle) {
			return spent != watchdogFired
		}
	}
}

func (w *watchdog) fired() bool { return w.spent.Load() == watchdogFired }

func (w *watchdog) tick() {
	w.ticking.Lock()
	lap := int64(w.stopwatch.Lap(w.r.options.Budget / stopwatch.Laps))
	w.ticking.Unlock()
	switch spent := w.spent.Load(); {
	case spent < 0:
	case w.blocked.Load() > 0:
		w.arm()
	case spent+lap < int64(w.r.options.Budget):
		w.spent.CompareAndSwap(spent, spent+lap)
		w.arm()
	case w.spent.CompareAndSwap(spent, watchdogFired):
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
