package extapi

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"glrs/extapi/internal/arg"
	"glrs/runtime"
)

// An extension is one loaded instance of a source.
type extension struct {
	*candidate
	host  *Host
	suite *suite
	rt    *runtime.Runtime
	scope *runtime.Scope
	took  time.Duration

	// It is ready after its setup, started once it has had the session, and
	// leaving while a load means to replace it.
	ready, started, leaving atomic.Bool
	// lingers lets its running code finish when it is unloaded.
	lingers atomic.Bool
	// serving counts its callbacks that the host is waiting for, other than commands.
	serving atomic.Int32

	mu      sync.Mutex
	closed  bool
	running int
	undo    []func()
}

// setUp evaluates the module and calls its default export with a `g` of its own.
func (e *extension) setUp(ctx context.Context) error {
	start := time.Now()
	defer func() { e.took = time.Since(start) }()
	var setup callback
	load := callback{ext: e, fn: func(goja.Value, ...goja.Value) (goja.Value, error) { return e.scope.Load(e.module) }}
	err := load.patiently(ctx, func(exports arg.Value) {
		if export := exports.Field("default"); export.IsFunction() {
			setup = e.function(export)
		}
	})
	if err != nil {
		return err
	}
	if setup.fn == nil {
		return fmt.Errorf("%s: the default export must be a function, such as `export default (g) => {}`", e.Origin())
	}
	return setup.patiently(ctx, nil, func() goja.Value { return e.host.members.bind(e, "g") })
}

// onClose has undo called when the extension is unloaded, or now if it has been.
func (e *extension) onClose(undo func()) {
	e.mu.Lock()
	closed := e.closed
	e.undo = append(e.undo, undo)
	e.mu.Unlock()
	if closed {
		undo()
	}
}

// begin notes that code of the extension is running, until finish is called.
func (e *extension) begin() (finish func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running++
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.running--; e.running > 0 {
			return
		}
		if e.lingers.Store(false); e.closed {
			e.scope.Close()
			e.suite.repaint()
		}
	}
}

// close takes away all that the extension registered and, unless it lingers, its timers.
func (e *extension) close() {
	e.mu.Lock()
	undo := e.undo
	e.undo, e.closed = nil, true
	if !e.lingers.Load() {
		e.scope.Close()
	}
	e.mu.Unlock()
	for _, f := range undo {
		f()
	}
}

// blame names the extension in an error of its making.
func (e *extension) blame(what string, err error) error {
	if errors.Is(err, runtime.ErrStopped) && e.ready.Load() {
		return err // another one did not yield
	}
	return fmt.Errorf("[extension %s] %s: %w", e.Name, what, err)
}

// report tells the user of a fault in the extension, once however often it recurs.
func (e *extension) report(what string, err error) {
	// What is cut off as the host closes is no fault, however JavaScript has passed the error on.
	if e.host.ctx.Err() != nil {
		return
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, runtime.ErrStopped) || errors.Is(err, runtime.ErrClosed) {
		return
	}
	err = e.blame(what, err)
	if _, repeated := e.reported.LoadOrStore(err.Error(), true); !repeated {
		e.host.warn(err)
	}
}
