package extapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/internal/aisdk"
	"glrs/extapi/internal/arg"
)

// asideMembers use a model or a tool outside the steps of a turn.
func asideMembers() group {
	return group{"complete": method(complete), "call": method(callTool), "run": method(runAgent)}
}

// maxAsides bounds the side calls in flight, which is what ends a handler that
// sets itself off through one.
const maxAsides = 256

// aside runs a side call off the loop, until it ends or options.signal aborts it.
func (c call) aside(options arg.Value, work func(ctx context.Context) (any, error)) any {
	ch := c.suite.child()
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		defer c.suite.asides.Add(-1)
		if c.suite.asides.Add(1) > maxAsides {
			return nil, fmt.Errorf("%s: %w", c.member, errTooManyAsides)
		}
		return work(ch.carry(ctx))
	})
}

var errTooManyAsides = fmt.Errorf("%d calls are under way at once; does a handler set itself off?", maxAsides)

func complete(c call) any {
	given := c.arg(0, "request").Object()
	req := model.Request{Side: true, Model: given.Field("model").StrOr(""), Variant: given.Field("variant").StrOr("")}
	req.Messages, req.System = aisdk.Read(given.Field("messages"))
	req.Messages, req.System = session.Paired(req.Messages), given.Field("system").StrOr(req.System)
	if prompt := given.Field("prompt"); !prompt.Missing() || len(req.Messages) == 0 {
		req.Messages = append(req.Messages, &model.Message{Role: model.User, Text: prompt.Str()})
	}
	req.Key = given.Field("apiKey").StrOr("")
	given.Field("maxTokens").DecodeIfGiven(&req.MaxTokens)
	attended := c.suite.attended().child

	return c.aside(given, func(ctx context.Context) (any, error) {
		if req.Model == "" {
			active, err := c.suite.modelOf(attended)
			if err != nil {
				return nil, err
			}
			req.Model = active.Label
		}
		reply, err := c.suite.ask(ctx, req)
		if failure, ok := errors.AsType[*model.Error](err); ok {
			return nil, refusal{failure}
		} else if err != nil {
			return nil, err
		}
		c.host.spend(reply.Message.Model, reply.Usage)
		return struct {
			Text  string      `json:"text"`
			Usage model.Usage `json:"usage"`
			Model string      `json:"model"`
			Cut   string      `json:"cut,omitempty"`
		}{reply.Message.Text, reply.Usage, reply.Message.Model, reply.Cut}, nil
	})
}

// spend charges the session for a model call that was no step of its own.
func (h *Host) spend(label string, usage model.Usage) {
	spent := &session.Entry{Type: session.Spent, Usage: &usage}
	spent.Model = label
	h.Agent.Record(spent)
}

// A refusal is a provider's failure as extensions get it.
type refusal struct{ failure *model.Error }

func (r refusal) Error() string { return r.failure.Message }
func (r refusal) Unwrap() error { return r.failure }

// Properties go on the JavaScript error.
func (r refusal) Properties() fields {
	known := r.sizes()
	known["class"] = r.failure.Class
	if r.failure.Status > 0 {
		known["status"] = r.failure.Status
	}
	return known
}

// sizes are those that an overflow has told.
func (r refusal) sizes() fields {
	sizes := fields{"window": r.failure.Window, "tokens": r.failure.Prompt}
	maps.DeleteFunc(sizes, func(_ string, size any) bool { return size == 0 })
	return sizes
}

func (c call) mustHaveGuards() {
	if c.host.present() != c.suite || !c.ready.Load() {
		c.check(errors.New("no tool runs until every extension, and so every guard, has loaded; call it from a handler or a command"))
	}
}

func callTool(c call) any {
	c.mustHaveGuards()
	input := json.RawMessage("{}")
	if given := c.arg(1, "input"); !given.Missing() {
		input = given.Object().JSON()
	}
	use := model.NewCall(model.NewCallID(), c.arg(0, "tool").Str(), input)
	if use.Broken != "" {
		c.check(errors.New(use.Broken))
	}
	progress := c.listener(c.arg(2, "options").Field("onProgress"))
	dry := c.arg(2, "options").Field("dryRun").Truthy()
	return c.aside(c.arg(2, "options"), func(ctx context.Context) (any, error) {
		var result core.Result
		if dry {
			result = c.suite.judge(ctx, use)
		} else {
			result = c.suite.call(ctx, use, progress)
		}
		return struct {
			Content string          `json:"content"`
			Failed  bool            `json:"failed"`
			Data    json.RawMessage `json:"data,omitempty"`
			Images  []model.Image   `json:"images,omitempty"`
		}{result.Text, result.Failed, result.Data, result.Images}, nil
	})
}

func runAgent(c call) any {
	c.mustHaveGuards()
	given := c.arg(0, "request").Object()
	var job Job
	given.Decode(&job)
	if strings.TrimSpace(given.Field("prompt").Str()) == "" {
		given.Field("prompt").MustBe("more than white space")
	}
	result, watch := &report{TurnEnded: core.TurnEnded{Outcome: core.Interrupted}}, c.watcher(given.Field("onEvent"))
	job.Watch = func(e core.Event) { result.follow(e); watch(e) }
	run := c.host.runChild
	if c.host.options.Mode == CLI {
		run = c.host.runHeadless
	}
	return c.aside(given, func(ctx context.Context) (any, error) { return result, run(ctx, job) })
}

// watcher passes events to an extension's function, in the form that --json gives them.
func (c call) watcher(onEvent arg.Value) func(core.Event) {
	if onEvent.Missing() {
		return func(core.Event) {}
	}
	f := c.function(onEvent)
	return func(e core.Event) {
		c.scope.Post(func() {
			event := c.rt.Value(e).(*goja.Object)
			_ = event.Set("type", e.Kind())
			f.tell(event)
		})
	}
}

// A report is what g.run resolves to. It is a fold over the agent's events.
type report struct {
	core.TurnEnded
	Model string      `json:"model"`
	Steps int         `json:"steps"`
	Usage model.Usage `json:"usage"`
}

func (r *report) follow(e core.Event) {
	if end, ok := e.(core.TurnEnded); ok {
		r.TurnEnded = end
	} else if logged, ok := e.(core.Logged); ok && logged.Type == session.Assistant && logged.Usage != nil {
		r.Model, r.Steps = logged.Model, r.Steps+1
		r.Usage.Add(*logged.Usage)
	}
}

// runHeadless hands a subcommand's job to a host of its own, and takes over its exit status.
func (h *Host) runHeadless(ctx context.Context, job Job) error {
	if h.Headless == nil {
		return errors.New("g.run works in a session or a subcommand")
	}
	status, err := h.Headless(ctx, job)
	h.exitCode.CompareAndSwap(0, int32(status))
	return err
}
