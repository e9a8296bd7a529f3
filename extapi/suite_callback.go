package extapi

import (
	"context"
	"sync/atomic"

	"github.com/dop251/goja"

	"glrs/extapi/clock"
	"glrs/extapi/internal/arg"
)

// A callback is a function that an extension gave the host.
type callback struct {
	ext    *extension
	member string
	fn     goja.Callable
	this   goja.Value
}

// function reads an argument that is a function of the extension's.
func (e *extension) function(a arg.Value) callback {
	fn, this := a.Function()
	return callback{ext: e, member: a.Member, fn: fn, this: this}
}

// now calls the function at once. It is for the loop only.
func (f callback) now(args ...any) (result arg.Value, err error) {
	values := make([]goja.Value, len(args))
	for i, a := range args {
		values[i] = f.ext.rt.Value(a)
	}
	var v goja.Value
	f.ext.scope.Enter(func() { v, err = f.fn(f.this, values...) })
	if err != nil {
		return arg.Value{}, f.ext.rt.Error(err)
	}
	return f.result(v), nil
}

// await calls the function from off the loop, and waits for its result. read,
// if not nil, gets the result on the loop, and what it throws is the error. An
// argument of type func() goja.Value is made on the loop.
func (f callback) await(ctx context.Context, read func(result arg.Value), args ...any) error {
	defer f.ext.begin()()
	if f.member != "g.command" {
		f.ext.serving.Add(1)
		defer f.ext.serving.Add(-1)
	}
	return f.ext.scope.Call(ctx, func() (goja.Value, error) {
		result, err := f.now(args...)
		return result.Value, err
	}, func(v goja.Value) error {
		if read != nil {
			read(f.result(v))
		}
		return nil
	})
}

// patiently is await for handlers and guards, which have a time limit.
func (f callback) patiently(ctx context.Context, read func(result arg.Value), args ...any) error {
	h := f.ext.host
	ctx, cancel := h.clockOf(ctx).Limit(ctx, milliseconds(h.Config().Extensions.TimeoutMs, handlerTimeout))
	defer cancel()
	ctx, release := clock.UnlessHurried(ctx)
	defer release()
	return f.await(ctx, read, args...)
}

func (f callback) result(v goja.Value) arg.Value {
	return arg.Named(f.ext.rt, f.member, "the result", v)
}

// tell calls the function for its effect, and reports what it throws. It is for the loop only.
func (f callback) tell(args ...any) {
	if _, err := f.now(args...); err != nil {
		f.ext.report(f.member, err)
	}
}

// coalesced returns a function, for any goroutine, that has f called soon: once for a burst.
func (f callback) coalesced() func() {
	var due atomic.Bool
	return func() {
		if !due.Swap(true) {
			f.ext.scope.Post(func() {
				due.Store(false)
				f.tell()
			})
		}
	}
}

// listener returns a function, for any goroutine, that hands text to an optional callback.
func (e *extension) listener(a arg.Value) func(string) {
	if a.Missing() {
		return func(string) {}
	}
	f := e.function(a)
	return func(text string) { f.ext.scope.Post(func() { f.tell(text) }) }
}

// try calls the function, and has read take its result unless that is missing.
// A throw in either is the error. It is for the loop only.
func (f callback) try(read func(result arg.Value), args ...any) error {
	result, err := f.now(args...)
	if err != nil || result.Missing() {
		return err
	}
	return f.ext.rt.Try(func() { read(result) })
}

// draw is try, and reports the error.
func (f callback) draw(read func(result arg.Value), args ...any) {
	if err := f.try(read, args...); err != nil {
		f.ext.report(f.member, err)
	}
}

// fire calls a function whose result is of no use. It is for the loop only.
func (f callback) fire(args ...any) { f.draw(func(arg.Value) {}, args...) }
