// Package runtime runs TypeScript and JavaScript in goja, with an event loop and the Node, web
// and Bun APIs that docs/runtime.md lists. It knows nothing of agents.
//
// A [Compiler] turns a file into a [Module] without running it. A [Runtime] is one VM and its
// loop. Code runs in a [Scope], which owns the timers, processes and requests that the code starts:
//
//	module, err := compiler.Compile("hello.ts")
//	scope := runtime.New(runtime.Options{Compiler: compiler}).NewScope("hello")
//	err = scope.Call(ctx, func() (goja.Value, error) { return scope.Load(module) }, useExports)
//
// Only the loop's goroutine touches the VM or any goja.Value. Other goroutines hand it work with
// [Scope.Post], or with [Scope.Call], which also waits for the result. A method marked "loop only"
// is for use inside such work, or inside a binding.
//
// Every global and built-in module is made on first touch. Each is one file in js/, which takes
// what it needs from Go through js/native.d.ts.
package runtime

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// maxCallDepth is about what Node allows.
const maxCallDepth = 10_000

var (
	// ErrStopped fails every Call once the watchdog has given up on the runtime.
	ErrStopped = errors.New("JavaScript was stopped because it did not yield")
	// ErrClosed fails every Call once its scope or the runtime is closed.
	ErrClosed = errors.New("the extension is no longer loaded")
)

// Options configure a Runtime. Every field may be left out.
type Options struct {
	// Dir is process.cwd(), and the base of relative paths.
	Dir      string
	Compiler *Compiler
	// Console receives, on the loop, what console.* and process.stdout or stderr print, without
	// the final newline. The level is "log", "info", "debug", "warn" or "error".
	Console func(s *Scope, level, text string)
	// Uncaught receives, on the loop, throws in callbacks and unhandled rejections.
	Uncaught func(s *Scope, err error)
	// Stuck is called once, off the loop, when s has not yielded for Budget. The Calls in flight
	// fail with ErrStopped after it returns, and the Runtime is of no further use.
	Stuck func(s *Scope, err error)
	// Ran is called, on the loop, after each piece of work that s was given.
	Ran func(s *Scope)
	// Budget is 5 s when zero.
	Budget time.Duration
}

// A Runtime is one JavaScript VM and the event loop that owns it.
type Runtime struct {
	options  Options
	ctx      context.Context
	cancel   context.CancelCauseFunc
	root     *Scope
	watchdog watchdog
	children sync.Map               // running processes that end with their scope, as keys
	origin   atomic.Pointer[origin] // of the code that is running

	mu    sync.Mutex
	queue []job
	wake  chan struct{}

	// The rest belongs to the loop.
	vm         *goja.Runtime
	enter      goja.Callable
	intrinsics intrinsics
	rejections []rejection
	builtins   map[string]*goja.Object
	chunks     map[string]compiledChunk // by program name
	timers     timers
	started    time.Time
}

// intrinsics are taken before any extension can replace them.
type intrinsics struct {
	error, promise, bytes  goja.Value
	parse, stringify, then goja.Callable
	resolve                goja.Callable
	cause                  *goja.Symbol // where an Error object keeps the Go error that it stands for
}

type job struct {
	scope *Scope
	run   func()
}

type rejection struct {
	promise *goja.Promise
	scope   *Scope
}

// New starts a Runtime. Close it to end its goroutine.
func New(options Options) *Runtime {
	options.Budget = cmp.Or(options.Budget, 5*time.Second)
	if options.Compiler == nil {
		options.Compiler = NewCompiler("")
	}
	if options.Dir == "" {
		options.Dir, _ = os.Getwd()
	}
	r := &Runtime{
		options:  options,
		wake:     make(chan struct{}, 1),
		vm:       goja.New(),
		builtins: map[string]*goja.Object{},
		chunks:   map[string]compiledChunk{},
		started:  time.Now(),
	}
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	r.root = r.NewScope("runtime")
	r.origin.Store(&r.root.origin)
	r.watchdog.init(r)
	go r.loop()
	return r
}

// Close ends every scope and the loop. It does not wait for code that is running.
func (r *Runtime) Close() {
	r.cancel(ErrClosed)
	r.vm.Interrupt(ErrClosed)
	// The cancellation ends these too, but perhaps not before glrs exits.
	for ch := range r.children.Range {
		r.endChild(ch.(*child))
	}
}

// VM is loop only.
func (r *Runtime) VM() *goja.Runtime { return r.vm }

// Current is the scope of the code that is running. Loop only.
func (r *Runtime) Current() *Scope { return r.origin.Load().scope }

func (r *Runtime) loop() {
	// Close may interrupt it.
	if err := r.try(r.prepare); err != nil {
		r.cancel(err)
	}
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-r.wake:
		}
		r.mu.Lock()
		jobs := r.queue
		r.queue = nil
		r.mu.Unlock()

		for _, job := range jobs {
			if job.scope.ctx.Err() != nil {
				continue
			}
			r.watchdog.start()
			r.run(job)
			r.reportRejections()
			if !r.watchdog.finish() {
				return
			}
			if r.options.Ran != nil {
				r.options.Ran(job.scope)
			}
		}
	}
}

func (r *Runtime) prepare() {
	vm := r.vm
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetAsyncContextTracker(tracker{r})
	vm.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			r.rejections = append(r.rejections, rejection{p, r.Current()})
		} else {
			r.rejections = slices.DeleteFunc(r.rejections, func(x rejection) bool { return x.promise == p })
		}
	})
	// goja runs promise jobs whenever its call stack empties. A JavaScript frame under each job
	// keeps them from running in the middle of it.
	r.enter = callable(must(vm.RunString("job => { job() }")))

	json, promise := vm.Get("JSON").ToObject(vm), vm.Get("Promise").ToObject(vm)
	r.intrinsics = intrinsics{
		error:     vm.Get("Error"),
		promise:   promise,
		cause:     goja.NewSymbol("cause"),
		bytes:     vm.Get("Uint8Array"),
		parse:     callable(json.Get("parse")),
		stringify: callable(json.Get("stringify")),
		resolve:   callable(promise.Get("resolve")),
		then:      callable(promise.Get("prototype").ToObject(vm).Get("then")),
	}
	r.defineGlobals()
}

// run runs one job, and then the promise jobs that follow from it.
func (r *Runtime) run(job job) {
	r.origin.Store(&job.scope.origin)
	err := r.try(func() {
		must(r.enter(nil, r.vm.ToValue(func(goja.FunctionCall) goja.Value {
			if err := r.try(job.run); err != nil {
				r.uncaught(job.scope, err)
			}
			return goja.Undefined()
		})))
	})
	if err == nil {
		return
	}
	// goja has dropped the promise jobs, so a Call that waits on them would never settle.
	if origin := r.origin.Load(); origin.call == nil || !origin.call.settle(func() error { return r.Error(err) }) {
		r.uncaught(origin.scope, err)
	}
}

func (r *Runtime) reportRejections() {
	for len(r.rejections) > 0 {
		first := r.rejections[0]
		r.rejections = r.rejections[1:]
		r.uncaught(first.scope, r.thrown(first.promise.Result()))
	}
}

func (r *Runtime) uncaught(s *Scope, err error) {
	if r.options.Uncaught != nil && s.ctx.Err() == nil && !r.watchdog.fired() {
		r.options.Uncaught(s, r.Error(err))
	}
}

// An origin says on whose behalf code runs. It is carried across awaits.
type origin struct {
	scope *Scope
	call  *call // nil outside a Call
}

type tracker struct{ r *Runtime }

func (t tracker) Grab() any { return t.r.origin.Load() }

func (t tracker) Resumed(grabbed any) { t.r.origin.Store(grabbed.(*origin)) }

// Exited leaves the origin in place, since goja rejects a handler's promise only afterwards.
func (tracker) Exited() {}
