package extapi

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/text"
	"glrs/runtime"
)

// A suite is a JavaScript runtime, the extensions loaded in it, and all that
// they have registered. load.go changes its extensions, at the moments that
// load_updates.go picks. It is replaced only when the watchdog stops its runtime.
type suite struct {
	host *Host
	rt   *runtime.Runtime
	// scope is for the host's own work on the loop.
	scope *runtime.Scope

	handlers    [eventCount]registry[callback]
	tools       names[*tool]
	providers   names[provider]
	redirects   registry[redirect]
	skills      names[skill]
	listeners   registry[listener]
	filters     registry[callback]
	guards      registry[callback]
	prompts     registry[contribution]
	system      registry[contribution]
	commands    names[Command]
	subcommands names[Subcommand]
	flags       names[FlagSpec]
	diagnoses   registry[diagnosis]
	settings    registry[setting]
	widgets     widgets
	renderers   renderers

	lost lostGuards
	// asides counts the uses of g.complete and g.call that are under way.
	asides atomic.Int32
	// notified is set when an event has been given without waiting for its handlers.
	notified atomic.Bool

	mu         sync.Mutex
	extensions []*extension
	// lingering are unloaded, but still in the code that asked for that.
	lingering []*extension
	// found is all that the last load chose from.
	found []*candidate
	// refused is a fault that an extension found in the config.
	refused error

	// dead is set once the watchdog has stopped the runtime.
	dead atomic.Bool
}

// onLoop runs f on the loop and returns its result, or the zero value if ctx
// ends first. Should the suite be replaced meanwhile, f runs on the new one.
func onLoop[T any](ctx context.Context, h *Host, f func(*suite) T) (zero T) {
	s := h.suite()
	for {
		var made T
		err := s.scope.Call(ctx, func() (goja.Value, error) {
			made = f(s)
			return undefined, nil
		}, nil)
		if err == nil {
			return made
		}
		next := h.suite()
		if next == s {
			return zero
		}
		s = next
	}
}

func (h *Host) newSuite() *suite {
	s := &suite{host: h}
	s.rt = runtime.New(runtime.Options{
		Dir: h.Places.Root, Compiler: h.compiler,
		Console: s.console, Uncaught: s.uncaught, Stuck: s.stuck, Ran: s.ran,
	})
	s.scope, s.widgets.scope = s.rt.NewScope("glrs"), s.rt.NewScope("screen")
	return s
}

func (s *suite) all() []*extension {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.extensions)
}

func (s *suite) candidates() []*candidate {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.found
}

func (s *suite) refusal() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refused
}

func (s *suite) refuse(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused = err
}

func (s *suite) owner(scope *runtime.Scope) *extension {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range slices.Concat(s.extensions, s.lingering) {
		if e.scope == scope {
			return e
		}
	}
	return nil
}

// console passes on what an extension logs. Only under a subcommand is it
// output, and the full screen leaves it to the debug log.
func (s *suite) console(_ *runtime.Scope, level, logged string) {
	if s.host.screen() != nil {
		s.host.Debug.Printf("%s", text.Clean(logged))
		return
	}
	problem := s.host.options.Mode != CLI || level == "error" || level == "warn"
	s.host.Agent.Publish(core.Printed{Lines: text.Lines(logged, text.Muted), Problem: problem})
}

func (s *suite) uncaught(scope *runtime.Scope, err error) {
	if e := s.owner(scope); e != nil {
		e.report("uncaught error", err)
	}
}
