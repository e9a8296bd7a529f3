package runtime

import (
	"context"
	"sync/atomic"

	"github.com/dop251/goja"
)

// A Scope owns the timers, processes and Go work that its code starts. Its methods are safe from
// any goroutine unless they say otherwise.
type Scope struct {
	r      *Runtime
	name   string
	ctx    context.Context
	cancel context.CancelCauseFunc
	origin origin
}

// NewScope makes a scope, from any goroutine.
func (r *Runtime) NewScope(name string) *Scope {
	s := &Scope{r: r, name: name}
	s.origin.scope = s
	s.ctx, s.cancel = context.WithCancelCause(r.ctx)
	return s
}

// Name is the name that the scope was made with.
func (s *Scope) Name() string { return s.name }

// Context is done once the scope or its runtime is closed.
func (s *Scope) Context() context.Context { return s.ctx }

// Close cancels the scope's timers and Go work. Later Posts are dropped and Calls fail with ErrClosed.
func (s *Scope) Close() { s.cancel(ErrClosed) }

// Post queues work for the loop, in order, and never blocks. A throw or panic goes to Uncaught.
func (s *Scope) Post(work func()) {
	if s.ctx.Err() != nil {
		return
	}
	r := s.r
	r.mu.Lock()
	r.queue = append(r.queue, job{s, work})
	r.mu.Unlock()
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Enter runs f with s as the current scope. Loop only.
func (s *Scope) Enter(f func()) {
	outer := s.r.origin.Load()
	s.r.origin.Store(&origin{s, outer.call})
	defer s.r.origin.Store(outer)
	f()
}

// A call is claimed once: by the loop to settle it, or by the caller to walk away from it.
type call struct {
	claimed atomic.Bool
	done    chan error
	ctx     context.Context
}

// Caller gives the context of the Call that the running code stems from, for its values. Loop only.
func (r *Runtime) Caller() context.Context {
	if c := r.origin.Load().call; c != nil {
		return c.ctx
	}
	return r.ctx
}

func (c *call) settle(result func() error) bool {
	if c.claimed.Swap(true) {
		return false
	}
	c.done <- result()
	return true
}

// Call runs start on the loop, awaits its value, and runs finish (which may be nil) on the loop
// with the result. It returns context.Cause(ctx) as soon as ctx ends. Once it has returned, start
// and finish never begin, and finish is not running. It must not be called from the loop.
func (s *Scope) Call(ctx context.Context, start func() (goja.Value, error), finish func(goja.Value) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r, c := s.r, &call{done: make(chan error, 1), ctx: ctx}
	fail := func(err error) {
		if !r.watchdog.fired() {
			c.settle(func() error { return r.Error(err) })
		}
	}
	succeed := func(value goja.Value) {
		c.settle(func() (err error) {
			if finish == nil {
				return nil
			}
			if thrown := r.try(func() { err = finish(value) }); thrown != nil {
				err = thrown
			}
			return r.Error(err)
		})
	}
	s.Post(func() {
		if c.claimed.Load() {
			return
		}
		r.origin.Store(&origin{s, c})
		if err := r.try(func() {
			if value, err := start(); err != nil {
				fail(err)
			} else {
				r.await(value, succeed, fail)
			}
		}); err != nil {
			fail(err)
		}
	})

	var cause error
	select {
	case err := <-c.done:
		return r.unlessStopped(err)
	case <-ctx.Done():
		cause = context.Cause(ctx)
	case <-s.ctx.Done():
		cause = context.Cause(s.ctx)
	}
	if !c.claimed.Swap(true) {
		return cause
	}
	select {
	case err := <-c.done:
		return r.unlessStopped(err)
	case <-r.watchdog.abandoned:
		return ErrStopped
	}
}

// unlessStopped holds back the outcome of a Call that the watchdog cut short until Stuck has run.
func (r *Runtime) unlessStopped(err error) error {
	if err != nil && r.watchdog.fired() {
		<-r.watchdog.abandoned
		return ErrStopped
	}
	return err
}

// await calls succeed at once for a plain value, and one of the two later for a thenable.
func (r *Runtime) await(value goja.Value, succeed func(goja.Value), fail func(error)) {
	if value == nil {
		value = goja.Undefined()
	}
	if object, ok := value.(*goja.Object); !ok || callable(object.Get("then")) == nil {
		succeed(value)
		return
	}
	must(r.intrinsics.then(r.promiseOf(value),
		r.Func(func(c goja.FunctionCall) goja.Value { succeed(c.Argument(0)); return nil }),
		r.Func(func(c goja.FunctionCall) goja.Value { fail(r.thrown(c.Argument(0))); return nil }),
	))
}

func (r *Runtime) promiseOf(value goja.Value) goja.Value {
	return must(r.intrinsics.resolve(r.intrinsics.promise, value))
}

// Async runs work on its own goroutine, under the current scope's Context, and gives a promise of
// its result as Value converts it. An error or a panic rejects the promise. Loop only.
func (r *Runtime) Async(work func(ctx context.Context) (any, error)) goja.Value {
	s := r.Current()
	promise, resolve, reject := r.vm.NewPromise()
	// Made now, while the caller's position is on the stack.
	failure := must(r.vm.New(r.intrinsics.error))
	if s.ctx.Err() != nil {
		return r.vm.ToValue(promise)
	}
	go func() {
		var result any
		var err error
		defer func() {
			if panicked := recover(); panicked != nil {
				err = panicError(panicked)
			}
			s.Post(func() {
				if err == nil {
					err = r.try(func() { check(resolve(r.Value(result))) })
				}
				if err != nil {
					check(reject(r.describe(failure, err)))
				}
			})
		}()
		result, err = work(s.ctx)
	}()
	return r.vm.ToValue(promise)
}
