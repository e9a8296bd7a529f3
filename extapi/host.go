// Package extapi is the `g` object that extensions get, and the [Host] that
// joins extensions to the turn loop. glrs.d.ts is the contract.
//
// A surface makes a Host with [New], subscribes to its Agent, and calls Load
// and Start. From there it only submits input and draws events.
//
// A file's name starts with its job:
//
//	host    what surfaces and the command line call
//	turn    the loop's questions, answered by way of the extensions
//	load    which extensions run, and when that may change
//	suite   a JavaScript runtime, its extensions and all that they have registered
//	screen  what extensions draw, behind [Display]
//	g       the members of `g`, a group in each file; g.go lists them
//
// A member runs on the JavaScript loop and must not wait there. What it registers
// goes into the [suite], where the host's own goroutines find it and call back
// through the loop.
package extapi

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"glrs/core"
	"glrs/core/catalogue"
	"glrs/core/config"
	"glrs/core/debuglog"
	"glrs/core/mcp"
	"glrs/core/prompts"
	"glrs/core/shell/confine"
	"glrs/core/shell/process"
	"glrs/core/text"
	"glrs/core/trust"
	"glrs/extapi/clock"
	"glrs/extapi/ui"
	"glrs/runtime"
)

// Mode is the kind of run, as g.mode gives it.
type Mode string

// The kinds of run.
const (
	Interactive Mode = "tui"
	Print       Mode = "print"
	CLI         Mode = "cli"
)

// Options describe the run that a host serves.
type Options struct {
	// Dir is where the run starts.
	Dir  string
	Mode Mode
	// ReadOnly withholds every tool that may change something.
	ReadOnly bool
	// Trust trusts the whole project for this run.
	Trust bool
	// Only, if set, is the one extension to load beside the first-party ones: its name or its path.
	Only string
	// Places, if set, replace those that Dir and the environment give.
	Places *config.Places
	// Model overrides the configured model.
	Model string
	// MCPServers are for this conversation alone, by name, each as docs/mcp.md gives it.
	MCPServers map[string]any
	// Role narrows the agent of a run that a subcommand started.
	Role Role

	// Resume is the id of a session to carry on. Continue picks the project's latest.
	Resume   string
	Continue bool
	// Named is the id of a session to carry on if there is one, or else to begin.
	Named string
	// NoSession keeps the conversation off the disk.
	NoSession bool

	// Stdin returns what was piped to glrs. It may be nil.
	Stdin func() (string, error)
}

// A UsageError is a fault in how glrs was started or set up.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// A Host runs one conversation and the extensions around it.
type Host struct {
	Agent  *core.Agent
	Places config.Places
	// Prompts is what the user has entered in this project, in any session.
	Prompts *prompts.History
	// Debug has the diagnostics of this conversation alone.
	Debug debuglog.Ring
	// Display is for the surface that draws.
	Display Display
	// Headless, under a subcommand, does a job as -p would and returns the exit status.
	Headless func(ctx context.Context, job Job) (int, error)

	options  Options
	surface  ui.Asker // nil when nobody can be asked
	members  group
	setup    atomic.Pointer[setup]
	trust    *trust.Project
	wanted   notes                  // the untrusted definitions that extensions have asked about
	news     notes                  // what became of extensions, until the model is told
	flags    atomic.Pointer[[]Flag] // as the user gave them
	choice   atomic.Pointer[choice]
	compiler *runtime.Compiler
	known    *catalogue.Catalogue
	// spareCache is the temporary folder that stands in for a cache that cannot be written.
	spareCache atomic.Pointer[string]
	updates

	turns    *turns
	children children
	underWay

	unasked clock.Clock // under every other; it stands still while the user is asked
	clock   clock.Clock
	asking  chan struct{} // holds the one question that is open

	farewell atomic.Pointer[func()] // takes away what the client brought

	unrecorded sync.Map // has as keys the paths that snapshots leave out

	processes
	lifetime
}

// processes are what a host has started outside itself, and ends when it closes.
type processes struct {
	// working is held for reading by each command and file operation under way.
	working   sync.RWMutex
	box       confine.Box
	leftovers process.Leftovers
	servers   mcp.Pool[*extension]
}

// lifetime is how far a run has got, and how it is to end.
type lifetime struct {
	started atomic.Bool
	// leaving ends when the user or an extension asks to end the run.
	leaving context.Context
	leave   context.CancelFunc
	// ctx ends when the host closes.
	ctx      context.Context
	cancel   context.CancelFunc
	exitCode atomic.Int32
	sequel   atomic.Pointer[[]string] // what g.relaunch was given
}

// New reads the config and opens the session. It runs no extension.
func New(options Options) (*Host, error) {
	places, err := config.Locate(options.Dir)
	if err != nil {
		return nil, err
	}
	if options.Places != nil {
		places = *options.Places
	}
	h := &Host{
		Places:   places,
		Prompts:  prompts.Open(promptsIn(places), places.Root, options.NoSession),
		options:  options,
		trust:    openTrust(places),
		compiler: compilerFor(filepath.Join(places.Cache, "extensions")),
		members:  members(),
		known:    openCatalogue(places),
		asking:   make(chan struct{}, 1),
		updates:  updates{updating: make(chan struct{}, 1), updated: make(chan struct{}, 1)},
	}
	if options.Trust {
		h.trust.Lend()
	}
	if err := h.configure(); err != nil {
		return nil, err
	}
	log, err := h.openLog()
	if err != nil {
		return nil, err
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.leaving, h.leave = context.WithCancel(context.Background())
	h.clock.Base, h.turns = &h.unasked, &turns{Host: h}
	h.Agent = core.New(h.turns, log, core.Options{
		SteerAll:    h.Config().SteeringMode == "all",
		FollowUpAll: h.Config().FollowUpMode == "all",
	})
	h.turns.agent, h.Display.host = h.Agent, h
	h.Agent.Subscribe(h.observe)
	h.Agent.Subscribe(h.diagnose)
	return h, nil
}

// compilers, by their cache folders, let the hosts of a process share compiled programs.
var compilers sync.Map

func compilerFor(cache string) *runtime.Compiler {
	shared, _ := compilers.LoadOrStore(cache, runtime.NewCompiler(cache))
	return shared.(*runtime.Compiler)
}

// Load runs the extensions' setup. The surface is nil if nobody can be asked.
// An extension that fails is reported and skipped; the error is for a config
// that an extension refuses.
func (h *Host) Load(ctx context.Context, surface ui.Asker) error {
	h.surface = surface
	return h.alone(ctx, func() error { return h.loadAll(ctx) })
}

// Start hands extensions their flags and opens the session to them. A headless
// run that could not do its job safely, or at all, fails here.
func (h *Host) Start(ctx context.Context, flags []Flag) error {
	h.reviewLog(h.Agent.Log())
	if err := h.suite().vouch(ctx); err != nil {
		return err
	}
	if err := h.suite().lost.err(overCalls); err != nil && h.surface == nil {
		return &UsageError{err}
	}
	h.flags.Store(&flags)
	h.started.Store(true)
	if err := h.suite().runFlags(ctx, flags, nil); err != nil {
		return err
	}
	h.learnOfModels()
	if h.suite().start(ctx, "start"); ctx.Err() != nil {
		return ctx.Err()
	}
	if h.options.Mode == Interactive {
		go h.watchFiles()
	}
	if _, err := h.Model(); err != nil && h.options.Mode == Print {
		return &UsageError{err}
	}
	return nil
}

// Leaving returns a context that ends when the user or an extension asks to end the run.
func (h *Host) Leaving() context.Context { return h.leaving }

// ExitCode returns the status that extensions asked the run to end with, or 0.
func (h *Host) ExitCode() int { return int(h.exitCode.Load()) }

// Close ends the turn, gives extensions their closing events and frees the
// session. Its error says if part of the session could not be saved.
func (h *Host) Close() error {
	h.Agent.Close()
	if h.started.Swap(false) {
		for _, event := range []event{sessionShutdown, sessionEnd} {
			h.suite().tell(h.ctx, event, fields{"root": h.Places.Root})
		}
	}
	h.cancel()
	if s := h.suite(); s != nil {
		s.rt.Close()
	}
	h.servers.Close()
	h.working.Lock()
	defer h.working.Unlock()
	h.leftovers.End()
	h.box.Close()
	if spare := h.spareCache.Load(); spare != nil {
		_ = os.RemoveAll(*spare)
	}
	return h.Agent.Log().Close()
}

// warn tells the user of a problem that the run survives.
func (h *Host) warn(err error) {
	h.Agent.Publish(core.Printed{Lines: text.Lines(err.Error(), text.Warning), Problem: true})
}

// Warning returns the text of an event that tells of such a problem.
func Warning(e core.Event) (string, bool) {
	printed, ok := e.(core.Printed)
	if !ok || !printed.Problem || len(printed.Lines) == 0 || len(printed.Lines[0]) == 0 {
		return "", false
	}
	return strings.TrimSpace(text.Plain(printed.Lines)), printed.Lines[0][0].Tone == text.Warning
}

// notes keep lines until they are taken. They are safe from any goroutine.
type notes struct {
	mu    sync.Mutex
	lines []string
}

func (n *notes) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, line)
}

func (n *notes) take() (lines []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	lines, n.lines = n.lines, nil
	return lines
}
