package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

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
	err := load.patiently(ctx, func(exports arg) {
		if export := exports.field("default"); export.isFunction() {
			setup = export.function()
		}
	})
	if err != nil {
		return err
	}
	if setup.fn == nil {
		return fmt.Errorf("%s: the default export must be a function, such as `export default (g) => {}`", e.origin())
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
	return fmt.Errorf("[extension %s] %s: %w", e.name, what, err)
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

// A registry holds one kind of thing that extensions register, by the
// extensions' order and then by age. It is safe from any goroutine.
type registry[T any] struct {
	mu    sync.Mutex
	items []*registered[T] // replaced, never changed
}

type registered[T any] struct {
	ext   *extension
	value T
}

// add registers value until remove is called or the extension is unloaded.
func (r *registry[T]) add(e *extension, value T) (remove func()) {
	item := &registered[T]{e, value}
	remove = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.items = slices.DeleteFunc(slices.Clone(r.items), func(other *registered[T]) bool { return other == item })
	}
	defer e.onClose(remove)
	r.mu.Lock()
	defer r.mu.Unlock()
	at := len(r.items)
	for at > 0 && r.items[at-1].ext.rank > e.rank {
		at--
	}
	r.items = slices.Insert(slices.Clip(r.items), at, item)
	return remove
}

func (r *registry[T]) all() []*registered[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.items
}

// names is a registry in which the first to hold a name wins it.
type names[T interface{ key() string }] struct{ registry[T] }

// claim is add, and tells the user when a name is already taken. Replacing
// something first-party is a choice and not a clash, so that passes in silence.
func (n *names[T]) claim(c call, value T) (remove func()) {
	holder := n.find(value.key())
	remove = n.add(c.extension, value)
	if holder != nil && !holder.ext.leaving.Load() {
		winner, loser := holder.ext, c.extension
		if loser.rank < winner.rank {
			winner, loser = loser, winner
		}
		if !loser.firstParty() {
			loser.report(c.member, fmt.Errorf("%q is shadowed: %s has that name", value.key(), winner.name))
		}
	}
	return remove
}

// find returns the winner of a name, or nil.
func (n *names[T]) find(key string) *registered[T] {
	for _, item := range n.all() {
		if item.value.key() == key {
			return item
		}
	}
	return nil
}

// winners returns the winner of each name.
func (n *names[T]) winners() (values []T) {
	taken := map[string]bool{}
	for _, item := range n.all() {
		if key := item.value.key(); !taken[key] {
			taken[key] = true
			values = append(values, item.value)
		}
	}
	return values
}
