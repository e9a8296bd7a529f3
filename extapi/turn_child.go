package extapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/clock"
)

// A child agent runs one turn on a log of its own, among its parent's
// extensions. It is a part of the parent's turn, so it fires the events of
// steps and calls and none of those of a turn. It travels in the context, which
// the runtime carries across awaits: code that it set off can tell whose work it does.

// maxDepth is how many children may stand one below the other.
const maxDepth = 3

// A Role is what sets an agent that g.run starts apart from the session's own.
type Role struct {
	Model   string `json:"model"`
	Variant string `json:"variant"`
	// System replaces the system prompt, and Instructions add to it.
	System       *string `json:"system"`
	Instructions string  `json:"instructions"`
	// Tools, unless nil, are the only ones that it may have. It has none of Without.
	Tools    []string `json:"tools"`
	Without  []string `json:"without"`
	ReadOnly bool     `json:"readOnly"`
}

func (r Role) prompt(system string) string {
	if r.System != nil {
		system = *r.System
	}
	return core.Paragraphs(system, r.Instructions)
}

func (r Role) withholds(t *tool) bool {
	// A name covers those that go on from it with __, as an MCP server's tools do.
	covers := func(name string) bool {
		return t.named(name) || strings.HasPrefix(strings.ToLower(t.Name), strings.ToLower(name)+"__")
	}
	return r.ReadOnly && t.access != reads || slices.ContainsFunc(r.Without, covers) ||
		r.Tools != nil && !slices.ContainsFunc(r.Tools, covers)
}

// A Job is one use of g.run.
type Job struct {
	Role
	Prompt string `json:"prompt"`
	// Attached follows the prompt, as material that the user did not write.
	Attached string        `json:"attached"`
	Images   []model.Image `json:"images"`
	// Quiet keeps the answer of a subcommand's run off stdout.
	Quiet bool `json:"quiet"`
	// Watch is given each event of the agent's.
	Watch func(core.Event) `json:"-"`
}

// A child is the [core.Host] of a child agent. The extensions stay as they are while it runs.
type child struct {
	turns
	role   Role
	id     string
	parent *child // nil below the session's own agent
	depth  int
	prompt string // the system prompt
	clock  clock.Clock
}

type childKey struct{}

// childOf returns the child that ctx works for, or nil.
func childOf(ctx context.Context) *child {
	found, _ := ctx.Value(childKey{}).(*child)
	return found
}

// carry returns ctx as work for the child, which may be nil.
func (ch *child) carry(ctx context.Context) context.Context {
	return context.WithValue(ctx, childKey{}, ch)
}

// child returns the one that the running code works for, or nil. It is for the loop only.
func (s *suite) child() *child { return childOf(s.rt.Caller()) }

// attended returns the agent whose conversation the running code sees: the
// session's own, except in the handlers that a child runs between two steps.
func (s *suite) attended() *turns {
	if ch := s.child(); ch != nil && ch.interval.isOpen() {
		return &ch.turns
	}
	return s.host.turns
}

// name returns the id of the child, or undefined for nil.
func (ch *child) name() any {
	if ch == nil {
		return undefined
	}
	return ch.id
}

// sign adds the id of the child, if there is one, to what an extension is told.
func (ch *child) sign(about fields) fields {
	if ch != nil {
		about["agent"] = ch.id
	}
	return about
}

func (h *Host) runChild(ctx context.Context, job Job) error {
	defer h.hold()()
	ch := &child{turns: turns{Host: h}, role: job.Role, parent: childOf(ctx), depth: 1, clock: clock.Clock{Base: &h.unasked}}
	above, err := h.suite().modelOf(ch.parent)
	if ch.parent != nil {
		ch.depth = ch.parent.depth + 1
	}
	if ch.depth > maxDepth {
		return fmt.Errorf("agents may stand %d deep, and this one would be deeper", maxDepth)
	}
	if job.Model == "" {
		ch.role.Model, ch.role.Variant = above.Label, cmp.Or(job.Variant, above.Variant)
	} else {
		_, err = h.suite().modelOf(ch)
	}
	if err != nil {
		return err
	}
	ch.id = fmt.Sprint("agent-", h.children.born())
	ch.prompt = job.prompt(h.systemPrompt(ctx))
	ch.child, ch.agent = ch, core.New(ch, session.New(h.Places.Root), core.Options{})
	ch.agent.Subscribe(job.Watch)
	ch.agent.Subscribe(ch.observe)

	ctx, release := h.Agent.Interruptible(ctx)
	defer release()
	defer h.children.occupy(h)()
	defer h.clockOf(ctx).Pause()()
	ch.agent.Send(core.Input{Text: job.Prompt, Attached: job.Attached, Images: job.Images})
	defer context.AfterFunc(ctx, ch.agent.Close)()
	ch.agent.Wait()
	return nil
}

// observe charges the child's steps to the session.
func (ch *child) observe(e core.Event) {
	if logged, ok := e.(core.Logged); ok && logged.Usage != nil {
		ch.spend(logged.Model, *logged.Usage)
		ch.present().notify(stepUsage, ch.sign(usageOf(logged.Usage)))
	}
}

func (ch *child) OpenTurn(_ context.Context, in core.Input) (string, error) {
	return core.Paragraphs(in.Text, in.Attached), nil
}

func (ch *child) Step(ctx context.Context, step int, req *model.Request) (model.Reply, error) {
	return ch.turns.Step(ch.carry(ctx), step, req)
}

func (ch *child) Call(ctx context.Context, call model.Call, output func(string)) core.Result {
	// A model may give two children's calls the same id.
	call.ID = ch.id + ":" + call.ID
	return ch.suite().call(ch.carry(ctx), call, output)
}

func (ch *child) CloseTurn(core.TurnEnded) {}

// lacks reports whether the child, or one above it, is kept from a tool.
func (ch *child) lacks(t *tool) bool {
	return ch != nil && (ch.role.withholds(t) || t.reserved && ch.role.Tools == nil || ch.parent.lacks(t))
}

// modelOf returns the model of a child, or for nil that of the session.
func (s *suite) modelOf(ch *child) (ModelInfo, error) {
	if ch == nil {
		return s.model()
	}
	info, err := s.models().Info(ch.role.Model)
	return ModelInfo{Info: info, Variant: ch.role.Variant}, err
}

// children counts a host's child agents.
type children struct {
	mu             sync.Mutex
	total, running int
	release        func() // ends the hold that they have on the conversation, if any
}

func (c *children) born() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total++
	return c.total
}

// occupy keeps an idle conversation busy while any child runs, so that the user
// can see that there is something to interrupt.
func (c *children) occupy(h *Host) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running++; c.release == nil {
		_, c.release, _ = h.Agent.Hold(h.ctx, "running")
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.running--; c.running == 0 && c.release != nil {
			c.release()
			c.release = nil
		}
	}
}
