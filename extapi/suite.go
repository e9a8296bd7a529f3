package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/debuglog"
	"glrs/core/text"
	"glrs/runtime"
)

// A suite is a JavaScript runtime, the extensions loaded in it, and all that
// they have registered. It is built on the side and replaces the last one
// whole, so the host never sees one that lacks some of its guards.
type suite struct {
	host *Host
	rt   *runtime.Runtime
	// scope is for the host's own work on the loop.
	scope *runtime.Scope

	handlers    [eventCount]registry[callback]
	tools       names[*tool]
	providers   names[provider]
	skills      names[skill]
	listeners   registry[listener]
	filters     registry[callback]
	guards      registry[callback]
	prompts     registry[contribution]
	system      registry[contribution]
	commands    names[Command]
	subcommands names[Subcommand]
	flags       names[FlagSpec]
	settings    registry[setting]
	widgets     widgets
	renderers   renderers

	lost lostGuards
	// asides counts the uses of g.complete and g.call that are under way.
	asides atomic.Int32

	mu         sync.Mutex
	extensions []*extension
	// untrusted are the project's extensions that were skipped.
	untrusted []source
	// refused is a fault that an extension found in the config.
	refused error
	dead    bool
}

// suite returns the extensions in force. It waits while they are being
// replaced, so a member must use its own extension's suite instead.
func (h *Host) suite() *suite {
	for {
		h.mu.Lock()
		s, loading := h.loaded, h.loading
		h.mu.Unlock()
		if loading == nil {
			return s
		}
		<-loading
	}
}

// present returns the extensions in force without waiting, or nil before the first load.
func (h *Host) present() *suite {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.loaded
}

// onLoop runs f on the loop and returns its result, or the zero value if ctx
// ends first. Should the suite be replaced meanwhile, f runs on the new one.
func onLoop[T any](ctx context.Context, h *Host, f func(*suite) T) (result T) {
	for s, tried := h.suite(), (*suite)(nil); s != tried; s, tried = h.suite(), s {
		var made T
		err := s.scope.Call(ctx, func() (goja.Value, error) {
			made = f(s)
			return undefined, nil
		}, nil)
		if err == nil {
			return made
		}
	}
	return result
}

// Reload reads the config and every extension afresh. The conversation stays.
func (h *Host) Reload(ctx context.Context) error {
	if err := h.configure(); err != nil {
		return err
	}
	h.mu.Lock()
	clear(h.stopped)
	h.mu.Unlock()
	return h.replace(ctx)
}

func (h *Host) replace(ctx context.Context) error {
	for {
		if finish := h.beginReplace(); finish != nil {
			return finish(ctx)
		}
		h.suite()
	}
}

// beginReplace makes [Host.suite] wait until finish has put a new suite in
// force. It returns nil if a replacement is already under way.
func (h *Host) beginReplace() (finish func(context.Context) error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.loading != nil {
		return nil
	}
	h.loading = make(chan struct{})
	return func(ctx context.Context) error {
		fresh, err := h.build(ctx)

		h.mu.Lock()
		left, flags := fresh, h.flags
		if err == nil || h.loaded == nil {
			left, h.loaded = h.loaded, fresh
		}
		close(h.loading)
		h.loading = nil
		h.mu.Unlock()

		h.Repaint()
		if left != nil {
			left.close()
		}
		if err == nil && h.started.Load() {
			err = fresh.start(h.ctx, flags)
		}
		return err
	}
}

// build loads every extension into a new suite. When the watchdog stops one,
// it starts over without that one.
func (h *Host) build(ctx context.Context) (*suite, error) {
	for {
		s := &suite{host: h}
		s.rt = runtime.New(runtime.Options{
			Dir: h.Places.Root, Compiler: h.compiler,
			Console: s.console, Uncaught: s.uncaught, Stuck: s.stuck, Ran: s.ran,
		})
		s.scope, s.widgets.scope = s.rt.NewScope("glrs"), s.rt.NewScope("screen")
		s.load(ctx)

		s.mu.Lock()
		dead, refused := s.dead, s.refused
		s.mu.Unlock()
		if !dead || ctx.Err() != nil {
			return s, errors.Join(refused, ctx.Err())
		}
		s.close()
	}
}

// load compiles the extensions together, then sets them up one by one.
func (s *suite) load(ctx context.Context) {
	h := s.host
	sources, problems := discover(h.Places, h.Config())
	for _, problem := range problems {
		h.warn(problem)
	}
	compiled := make([]func() (*runtime.Module, error), len(sources))
	for i, src := range sources {
		compiled[i] = sync.OnceValues(func() (*runtime.Module, error) { return h.compile(src) })
		go compiled[i]() //nolint:errcheck // the loop below reads the error
	}

	taken := map[string]bool{}
	var absent []source
	for i, src := range sources {
		if taken[src.name] {
			continue
		}
		module, err := compiled[i]()
		if errors.Is(err, errUntrusted) {
			s.untrusted, absent = append(s.untrusted, src), append(absent, src)
			continue
		}
		taken[src.name] = true
		if err == nil {
			err = s.add(ctx, src, i, module)
		}
		if ctx.Err() != nil || errors.Is(err, runtime.ErrStopped) {
			return
		}
		if err != nil {
			absent = append(absent, src)
			s.reportSkipped(src, err)
		}
	}
	s.accountForGuards(absent)
}

func (s *suite) reportSkipped(src source, err error) {
	s.mu.Lock()
	refused := s.refused != nil
	s.mu.Unlock()
	if !refused && !errors.Is(err, errWasStopped) {
		s.host.warn(fmt.Errorf("[extension %s] not loaded: %w", src.name, err))
	}
}

var (
	errUntrusted  = errors.New("it is not trusted")
	errWasStopped = errors.New("it was stopped")
)

// compile reads an extension that may run. Nothing of a project's is even
// parsed unless some version of it has been trusted.
func (h *Host) compile(src source) (*runtime.Module, error) {
	h.mu.Lock()
	stopped := h.stopped[src.origin()]
	h.mu.Unlock()
	if stopped {
		return nil, errWasStopped
	}
	if src.project && !h.trust.Knows(src.path) {
		return nil, errUntrusted
	}
	module, err := src.compile(h.compiler)
	if err == nil && src.project && !h.trust.Trusts(src.path, module.Digest) {
		return nil, errUntrusted
	}
	return module, err
}

// add sets an extension up. If that fails, nothing of it stays.
func (s *suite) add(ctx context.Context, src source, rank int, module *runtime.Module) error {
	e := &extension{
		source: src, host: s.host, suite: s, rt: s.rt, scope: s.rt.NewScope(src.name),
		rank: rank, module: module, reported: map[string]bool{},
	}
	s.mu.Lock()
	s.extensions = append(s.extensions, e)
	s.mu.Unlock()
	err := e.setUp(ctx)
	if err != nil {
		s.remove(e)
	}
	return err
}

func (s *suite) remove(e *extension) {
	e.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.extensions = slices.DeleteFunc(slices.Clone(s.extensions), func(other *extension) bool { return other == e })
}

func (s *suite) all() []*extension {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.extensions)
}

// start runs the flags that were given, then announces the session.
func (s *suite) start(ctx context.Context, flags []Flag) error {
	if err := s.runFlags(ctx, flags); err != nil {
		return err
	}
	s.tell(ctx, sessionStart, fields{"root": s.host.Places.Root})
	return ctx.Err()
}

// close ends the runtime. Registrations stay, so that a call still holding
// the suite meets guards that fail rather than none.
func (s *suite) close() { s.rt.Close() }

func (s *suite) refuse(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused = err
}

func (s *suite) owner(scope *runtime.Scope) *extension {
	for _, e := range s.all() {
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
		debuglog.Printf("%s", text.Clean(logged))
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

// stuck replaces a suite whose runtime the watchdog gave up on, leaving the culprit out.
func (s *suite) stuck(scope *runtime.Scope, err error) {
	h, culprit := s.host, s.owner(scope)
	s.mu.Lock()
	s.dead = culprit != nil
	s.mu.Unlock()
	if culprit == nil {
		h.warn(fmt.Errorf("the extensions were stopped: %w", err))
	} else {
		h.warn(culprit.blame("stopped and unloaded", err))
		h.mu.Lock()
		h.stopped[culprit.origin()] = true
		h.mu.Unlock()
	}
	if h.present() != s {
		return
	}
	if finish := h.beginReplace(); finish != nil {
		go func() {
			if err := finish(h.ctx); err != nil && h.ctx.Err() == nil {
				h.warn(err)
			}
		}()
	}
}
