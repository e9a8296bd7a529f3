package extapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/internal/arg"
)

// turns answers the loop's questions, by way of the extensions.
type turns struct {
	*Host
	agent *core.Agent
	// child is nil for the session's own agent.
	child    *child
	interval interval
	// previous is how the last turn that reached the model ended, and ended which one that was.
	previous core.Outcome
	ended    turnID
	// opened is set once the running turn has a message for the model.
	opened bool
}

// underWay is what members can read of the session's running turn.
type underWay struct {
	system   atomic.Pointer[string]           // its system prompt
	finished atomic.Pointer[[]*model.Message] // the history from before it
	lastCall atomic.Pointer[modelCall]
	thought  thought
}

// A turnID tells a turn from the one that a rewind or a switch leaves as the latest.
type turnID struct {
	log    *session.Log
	number int
}

func (t *turns) latest() turnID { return turnID{t.Agent.Log(), t.Agent.Log().Summary().Turns} }

var errCancelled = errors.New("an extension cancelled the turn")

// OpenTurn runs the opening events and composes the user's message.
func (t *turns) OpenTurn(ctx context.Context, in core.Input) (string, error) {
	defer t.enter(ctx)()
	t.news.take()
	history := t.Agent.Log().Messages()
	t.finished.Store(&history)
	t.suite().tell(ctx, turnStart, fields{"text": in.Text})

	prompt, system, cancelled := in.Text, t.options.Role.prompt(t.systemPrompt(ctx)), false
	err := t.suite().consult(ctx, beforeAgentStart, func() any {
		return fields{"prompt": prompt, "systemPrompt": system}
	}, func(result arg.Value) bool {
		if result.IsString() {
			prompt = result.Str()
		} else if result.IsObject() {
			prompt, system = result.Field("prompt").StrOr(prompt), result.Field("systemPrompt").StrOr(system)
		}
		cancelled = result.IsFalse()
		return cancelled
	})
	if err != nil {
		return "", err
	}
	if cancelled {
		return "", errCancelled
	}
	t.system.Store(&system)
	t.suite().tell(ctx, agentStart, fields{"prompt": prompt})

	message := core.Paragraphs(t.preamble(ctx), prompt, in.Attached)
	about := fields{"prompt": prompt, "messages": len(history)}
	if t.ended == t.latest() && len(history) > 0 {
		about["previous"] = t.previous
	}
	t.suite().gather(ctx, beforeRequest, about, func(result arg.Value) {
		if result.IsString() {
			message = core.Paragraphs(message, result.Str())
		}
	})
	t.opened = ctx.Err() == nil
	return message, ctx.Err()
}

// errStillTooLarge opens the error of a request that overflowed twice.
var errStillTooLarge = errors.New("the conversation does not fit even after it was compacted; ask for less, or start afresh with /clear")

// Step calls the model, and once more if a handler makes room after an overflow.
func (t *turns) Step(ctx context.Context, step int, req *model.Request) (model.Reply, error) {
	defer t.enter(ctx)()
	t.announceStep(ctx, step)
	for retried := false; ; retried = true {
		if err := t.fill(ctx, req); err != nil {
			return model.Reply{}, err
		}
		reply, err := t.suite().send(ctx, step, *req)
		if failure, ok := errors.AsType[*model.Error](err); ok && retried && failure.Class == model.Overflow {
			err = fmt.Errorf("%w: %w", errStillTooLarge, err)
		}
		if err == nil || retried || !t.madeRoom(ctx, err) {
			return reply, err
		}
	}
}

// Reads reports whether a tool has declared that it only reads, and so may run beside others.
func (t *turns) Reads(name string) bool {
	found := t.suite().tools.find(name)
	return found != nil && found.value.access == reads && !found.value.inOrder
}

// Call takes a call through the guards to its tool. If it changed an
// extension, that is loaded for the next call, and the model is told how it went.
func (t *turns) Call(ctx context.Context, call model.Call, output func(string)) core.Result {
	release := t.enter(ctx)
	result := t.suite().call(ctx, call, output)
	release()
	if !t.Reads(call.Tool) {
		t.catchUp(ctx)
		result.Text = core.Paragraphs(result.Text, strings.Join(t.news.take(), "\n"))
	}
	return result
}

// closingWait is how long the handlers of a turn's end may keep a user waiting.
const closingWait = 250 * time.Millisecond

// CloseTurn runs the closing events. A run with no user waits for them to the end.
func (t *turns) CloseTurn(end core.TurnEnded) {
	if t.opened {
		t.previous, t.ended, t.opened = end.Outcome, t.latest(), false
	}
	t.system.Store(nil)
	t.finished.Store(nil)
	failed := end.Outcome == core.Failed && end.Error != errCancelled.Error()
	done := make(chan struct{})
	go func() {
		defer close(done)
		if t.suite().notified.Swap(false) {
			// Handlers that only watch must have had their events before the run can end.
			onLoop(t.ctx, t.Host, func(*suite) any { return nil })
		}
		if failed {
			t.suite().tell(t.ctx, turnError, fields{"message": end.Error})
			if t.options.Mode == Print {
				return
			}
		}
		t.suite().tell(t.ctx, agentEnd, fields{"text": end.Text})
		t.suite().tell(t.ctx, turnEnd, fields{"text": end.Text})
		if t.Agent.Idle() {
			t.suite().tell(t.ctx, agentIdle, fields{})
		}
	}()
	var impatience <-chan time.Time
	if t.surface != nil || end.Outcome == core.Interrupted {
		impatience = time.After(closingWait)
	}
	select {
	case <-done:
	case <-impatience:
	}
}
