package extapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/schema"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

// grace is how long a tool has, once told to stop, to hand in what it has.
const grace = 1500 * time.Millisecond

// withGrace returns a context that outlasts ctx by [grace].
func withGrace(ctx context.Context) (patience context.Context, release func()) {
	patience, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })
	return patience, func() { stop(); giveUp() }
}

// A use is one call of a tool on its way through the extensions.
type use struct {
	*suite
	id string
	// by is the child agent that made the call, or nil.
	by   *child
	tool *tool
	// input is the live object that handlers may change. It is for the loop only.
	input goja.Value
	// guarded is the input as the guards saw it, or nil if there are none.
	guarded json.RawMessage
	// context is what the guards attached.
	context map[string]json.RawMessage
}

// call takes every tool call down the same line: the input is validated,
// tool_call handlers and guards pass it, the tool runs, and tool_end handlers
// see the result. A handler or guard that fails stops it where it is.
func (s *suite) call(ctx context.Context, call model.Call, output func(string)) core.Result {
	defer s.host.hold()()
	u := s.newUse(ctx, call)
	if err := u.accept(ctx, call); err != nil {
		return failure(ctx, err)
	}
	err := u.admit(ctx)
	s.notify(toolStart, func() goja.Value { return u.payload(fields{}) })
	if err != nil || ctx.Err() != nil {
		return failure(ctx, err)
	}

	start := time.Now()
	result := u.execute(ctx, output)
	result.Took = time.Since(start)
	result.Final = u.tool.terminate && !result.Failed
	if err := u.review(ctx, &result); err != nil {
		return failure(ctx, fmt.Errorf("the call ran, but its result is withheld: %w", err))
	}
	return result
}

// judge takes a call as far as the guards, and fails if it would not have run.
func (s *suite) judge(ctx context.Context, call model.Call) core.Result {
	defer s.host.hold()()
	u := s.newUse(ctx, call)
	err := u.accept(ctx, call)
	if err == nil {
		err = u.admit(ctx)
	}
	if err != nil || ctx.Err() != nil {
		return failure(ctx, err)
	}
	return core.Result{}
}

func (s *suite) newUse(ctx context.Context, call model.Call) *use {
	return &use{suite: s, id: call.ID, by: childOf(ctx), context: map[string]json.RawMessage{}}
}

// accept finds the tool and validates and prepares the input.
func (u *use) accept(ctx context.Context, call model.Call) error {
	var offered []string
	err := u.scope.Call(ctx, func() (goja.Value, error) {
		u.input = u.rt.Value(call.Input)
		if found := u.tools.find(call.Tool); found != nil && !u.withholds(found.value) {
			u.tool = found.value
			return undefined, nil
		}
		for _, t := range u.offered() {
			offered = append(offered, t.Name)
		}
		return undefined, nil
	}, nil)
	switch {
	case err != nil:
		return err
	case u.tool == nil:
		return fmt.Errorf("the tool %q is not available. The tools are: %s", call.Tool, strings.Join(offered, ", "))
	case u.tool.parse != nil:
		err = u.parseWithZod(ctx)
	default:
		err = u.checkSchema(call.Input)
	}
	if err != nil {
		return fmt.Errorf("invalid input for %s: %w", call.Tool, err)
	}
	if u.tool.prepare == nil {
		return nil
	}
	return u.tool.prepare.patiently(ctx, func(prepared arg.Value) { u.input = prepared.Object().Value }, u.input)
}

func (u *use) checkSchema(input json.RawMessage) error {
	compiled, err := u.tool.compiled()
	if err != nil {
		u.tool.execute.ext.report("tool "+u.tool.Name, err)
		return err
	}
	var value any
	if err := json.Unmarshal(input, &value); err != nil {
		return err
	}
	return compiled.Check(value)
}

func (u *use) parseWithZod(ctx context.Context) error {
	var issues []struct {
		Path    []any  `json:"path"`
		Message string `json:"message"`
	}
	err := u.tool.parse.patiently(ctx, func(parsed arg.Value) {
		if parsed.Field("success").Truthy() {
			u.input = parsed.Field("data").Value
		} else {
			parsed.Field("error").Field("issues").Decode(&issues)
		}
	}, u.input)
	if err != nil || len(issues) == 0 {
		return err
	}
	var problems schema.Problems
	for _, issue := range issues {
		problem := schema.Problem{Message: issue.Message}
		for _, step := range issue.Path {
			problem.Pointer += fmt.Sprint("/", step)
		}
		problems = append(problems, problem)
	}
	return problems
}

// admit returns why the call may not run, if anything objects to it.
func (u *use) admit(ctx context.Context) error {
	if err := u.withoutLostGuards(ctx, overCalls); err != nil {
		return err
	}
	var block error
	blocks := func(result arg.Value) bool {
		if result.IsString() && result.Str() != "" {
			block = errors.New(result.Str())
		} else if result.IsString() || result.IsFalse() {
			block = fmt.Errorf("an extension blocked %s for this turn.", u.tool.Name) //nolint:staticcheck // extensions match on this text
		}
		return block != nil
	}
	var given *goja.Object
	err := u.consult(ctx, toolCall, func() any {
		given = u.payload(fields{})
		return given
	}, func(result arg.Value) bool {
		u.input = result.Left("input", given.Get("input")).Object().Value
		return blocks(result)
	})

	signal, decided := context.WithCancel(ctx)
	defer decided()
	for _, guard := range u.guards.all() {
		if err != nil || block != nil {
			break
		}
		err = guard.value.patiently(ctx, func(result arg.Value) {
			if !blocks(result) && result.IsObject() {
				var attached map[string]json.RawMessage
				result.Field("context").DecodeIfGiven(&attached)
				maps.Copy(u.context, attached)
			}
		}, u.frozen, func() goja.Value { return u.rt.Signal(signal) })
		if err != nil {
			err = guard.ext.blame("guard failed", err)
		}
	}
	if err != nil {
		if ctx.Err() == nil {
			u.host.warn(err)
		}
		return fmt.Errorf("the call was blocked: %w", err)
	}
	return block
}

// payload adds the tool's name and the live input to an event.
func (u *use) payload(about fields) *goja.Object {
	about["id"], about["name"] = u.id, u.tool.Name
	payload := u.rt.Value(u.by.sign(about)).(*goja.Object)
	_ = payload.Set("input", u.input)
	return payload
}

// frozen returns the call as a guard sees it: a copy that cannot be changed.
func (u *use) frozen() goja.Value {
	if u.guarded == nil {
		u.guarded = u.inputJSON()
	}
	copied := u.rt.Value(u.tool.describe(u.by.sign(fields{"id": u.id, "name": u.tool.Name, "input": u.guarded, "context": u.context})))
	freeze, _ := goja.AssertFunction(u.rt.VM().Get("Object").(*goja.Object).Get("freeze"))
	var freezeAll func(goja.Value)
	freezeAll = func(v goja.Value) {
		if object, ok := v.(*goja.Object); ok {
			for _, key := range object.Keys() {
				freezeAll(object.Get(key))
			}
			_, _ = freeze(undefined, object)
		}
	}
	freezeAll(copied)
	return copied
}

func (u *use) inputJSON() json.RawMessage {
	return arg.Named(u.rt, u.tool.Name, "the input", u.input).JSON()
}

// execute runs the tool until it returns, is interrupted or runs out of time.
func (u *use) execute(ctx context.Context, output func(string)) core.Result {
	ctx, cancel := u.host.clockOf(ctx).Limit(ctx, milliseconds(u.host.Config().ToolTimeoutMs, toolTimeout))
	defer cancel()
	// The signal is not ctx itself, as it must stay quiet when the tool ends well.
	signal, abort := context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { abort(context.Cause(ctx)) })()
	patience, release := withGrace(ctx)
	defer release()
	var over atomic.Bool
	defer over.Store(true)
	progress := func(text string) {
		if !over.Load() {
			output(text)
		}
	}

	var result core.Result
	err := u.tool.execute.await(patience, func(returned arg.Value) { result = u.resultOf(returned) },
		u.unchangedInput, func() goja.Value { return u.rt.Signal(signal) }, func() goja.Value { return u.about(progress) })

	if err != nil && ctx.Err() == nil {
		result = failure(ctx, err)
	}
	return bounded(ctx, result)
}

// unchangedInput returns the input for the tool, and throws unless it is what the guards saw.
func (u *use) unchangedInput() goja.Value {
	if u.guarded != nil && !bytes.Equal(u.guarded, u.inputJSON()) {
		u.rt.Throw(errors.New("the call was blocked: its input changed after the guards had seen it"))
	}
	return u.input
}

// about returns the third argument of a tool's execute.
func (u *use) about(progress func(string)) goja.Value {
	return group{
		"id":       property(func(*extension) any { return u.id }),
		"agent":    property(func(*extension) any { return u.by.name() }),
		"context":  property(func(*extension) any { return u.context }),
		"progress": method(func(c call) any { progress(c.arg(0, "text").Str()); return nil }),
	}.bind(u.tool.execute.ext, "call")
}

// review shows the result to the tool_end handlers, which may replace it. They
// run after an interrupt too, since a partial result can hold what they redact.
func (u *use) review(ctx context.Context, result *core.Result) error {
	if !u.handled(toolEnd) {
		return nil
	}
	patience, release := withGrace(ctx)
	defer release()

	reviewed := *result
	var given *goja.Object
	err := u.consult(patience, toolEnd, func() any {
		given = u.payload(fields{
			"ok": !reviewed.Failed, "result": reviewed.Text,
			"detail": ui.Detail(u.inputJSON()), "elapsedMs": result.Took.Milliseconds(),
		})
		return given
	}, func(answer arg.Value) bool {
		if !answer.IsString() {
			answer = answer.Left("result", given.Get("result"))
		}
		if !answer.IsString() || answer.StrictEquals(u.rt.Value(reviewed.Text)) {
			return false
		}
		if !strings.HasPrefix(answer.Str(), reviewed.Text) {
			// What was taken out of the text must not live on in the renderer's data.
			reviewed.Data = nil
		}
		reviewed.Text = answer.Str()
		return false
	})
	if err != nil {
		u.host.warn(err)
		return err
	}
	*result = reviewed
	return nil
}
