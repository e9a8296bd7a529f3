package core

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"glrs/core/model"
	"glrs/core/session"
)

// ErrCut fails a turn whose last reply the provider did not let the model finish.
var ErrCut = errors.New("the provider cut the reply short")

// InterruptedNotice is logged when a turn is interrupted.
const InterruptedNotice = "Interrupted."

// A Host makes every decision of a turn.
type Host interface {
	// OpenTurn returns the text that the model gets for in. An error refuses the turn.
	OpenTurn(ctx context.Context, in Input) (string, error)
	// Step completes req with the model, the tools and the history, and sends it.
	Step(ctx context.Context, step int, req *model.Request) (model.Reply, error)
	// Reads reports whether a tool only reads, and so may run beside others.
	Reads(tool string) bool
	// Call runs a call, or says in the result why it did not.
	Call(ctx context.Context, call model.Call, output func(string)) Result
	// CloseTurn is told how the turn ended, before the next one starts.
	CloseTurn(end TurnEnded)
}

// A Result is what became of a tool call.
type Result struct {
	Text   string
	Images []model.Image
	// Data is kept for the tool's renderer. The model does not see it.
	Data json.RawMessage
	// Failed says that the tool could not do its job.
	Failed bool
	// Fruitless says that it could, and has a failure to report, as when a
	// command exits with an error.
	Fruitless bool
	// Final ends the turn after this step.
	Final bool
	// Took is how long the tool ran, without the wait for its approval.
	Took time.Duration
}

// turn runs one message to its end, and logs why if that end is early.
func (a *Agent) turn(ctx context.Context, in Input) TurnEnded {
	answer, err := a.steps(ctx, in)
	switch {
	case err == nil:
		return TurnEnded{Outcome: Done, Text: answer}
	case ctx.Err() != nil:
		a.note(session.Notice, InterruptedNotice)
		return TurnEnded{Outcome: Interrupted, Text: answer}
	default:
		a.note(session.Error, err.Error())
		return TurnEnded{Outcome: Failed, Text: answer, Error: err.Error(), Cause: err}
	}
}

// steps is the loop: the model, the tools it asks for, and the model again.
func (a *Agent) steps(ctx context.Context, in Input) (answer string, err error) {
	prompt, err := a.host.OpenTurn(ctx, in)
	if err != nil {
		return "", err
	}
	if !in.Onward {
		a.hear(in, prompt, false)
	}

	var repeats repeats
	for step := 1; ; step++ {
		reply, err := a.reply(ctx, step)
		if reply.Message.Text != "" {
			answer = reply.Message.Text
		}
		calls := reply.Message.Calls
		switch {
		case err != nil:
			return answer, err
		case len(calls) == 0 && reply.Cut != "":
			return answer, fmt.Errorf("%w (%s)", ErrCut, reply.Cut)
		case len(calls) == 0:
			return answer, nil
		}

		results := a.run(ctx, calls)
		if ctx.Err() != nil || slices.ContainsFunc(results, func(r Result) bool { return r.Final }) {
			return answer, ctx.Err()
		}
		if in, ok := a.steering(ctx); ok {
			a.hear(in, Paragraphs(in.Text, in.Attached), true)
			clear(repeats.failures)
		} else if err := repeats.check(calls, results); err != nil {
			return answer, err
		}
	}
}

// note logs something for the user alone.
func (a *Agent) note(kind session.Type, text string) {
	a.Record(&session.Entry{Type: kind, Message: model.Message{Text: text}})
}

// hear logs a message of the user's.
func (a *Agent) hear(in Input, prompt string, steer bool) {
	e := &session.Entry{Type: session.User, Label: in.Label, Steer: steer}
	e.Text, e.Images = prompt, in.Images
	if in.Text != prompt {
		e.Typed = in.Text
	}
	a.Record(e)
}

// reply makes a step's model call and logs the reply. Of an interrupted one
// it keeps what the user has already seen.
func (a *Agent) reply(ctx context.Context, step int) (model.Reply, error) {
	a.Publish(StepStarted{Step: step})
	var said, reasoning strings.Builder
	var thought time.Duration
	start := time.Now()
	req := model.Request{
		OnDelta: func(delta model.Delta) {
			if delta.Reasoning {
				reasoning.WriteString(delta.Text)
				thought = time.Since(start)
			} else {
				said.WriteString(delta.Text)
			}
			a.Publish(Delta{delta})
		},
		OnRetry: func(retry model.Retry) {
			said.Reset()
			reasoning.Reset()
			a.Publish(Retrying{retry.Attempt, retry.Wait.Milliseconds(), retry.Cause.Error()})
		},
	}
	reply, err := a.host.Step(ctx, step, &req)

	e := &session.Entry{Type: session.Assistant, Variant: req.Variant}
	switch {
	case err == nil:
		a.name(reply.Message.Calls)
		e.Usage = &reply.Usage
	case ctx.Err() != nil && said.Len()+reasoning.Len() > 0:
		reply = model.Reply{Message: model.Message{Model: req.Model, Text: said.String(), Reasoning: reasoning.String()}}
	default:
		return model.Reply{}, err
	}
	e.Message, e.ElapsedMs, e.ThoughtMs = reply.Message, time.Since(start).Milliseconds(), thought.Milliseconds()
	a.Record(e)
	if reply.Warning != "" {
		a.note(session.Notice, reply.Warning)
	}
	return reply, err
}

// name gives each call an id that is unique in the session. Some servers send
// none, and some send the same one every time.
func (a *Agent) name(calls []model.Call) {
	log, named := a.Log(), map[string]bool{}
	for i := range calls {
		if id := calls[i].ID; id == "" || named[id] || log.HasCall(id) {
			calls[i].ID = model.NewCallID()
		}
		named[calls[i].ID] = true
	}
}

// MaxReaders bounds the calls that run together.
const MaxReaders = 16

// run answers every call of a step. Neighbours that only read run together; a
// call that may change something runs alone, in its place in the order.
func (a *Agent) run(ctx context.Context, calls []model.Call) []Result {
	results := make([]Result, len(calls))
	slots := make(chan struct{}, MaxReaders)
	var readers sync.WaitGroup
	for i, call := range calls {
		if a.host.Reads(call.Tool) {
			slots <- struct{}{}
			readers.Go(func() {
				results[i] = a.call(ctx, call)
				<-slots
			})
			continue
		}
		readers.Wait()
		results[i] = a.call(ctx, call)
	}
	readers.Wait()
	return results
}

// call answers one call and logs the result.
func (a *Agent) call(ctx context.Context, call model.Call) Result {
	a.Publish(ToolStarted{CallID: call.ID, Tool: call.Tool, Input: call.Input})
	var result Result
	switch {
	case ctx.Err() != nil:
		result = Result{Text: "The call did not run.\n" + session.Interrupted, Failed: true}
	case call.Broken != "":
		result = Result{Text: "ERROR: the call did not run: " + call.Broken, Failed: true}
	default:
		result = a.host.Call(ctx, call, func(output string) {
			a.Publish(ToolOutput{CallID: call.ID, Text: output})
		})
	}
	a.Record(&session.Entry{
		Type: session.Tool, Data: result.Data, Fruitless: result.Fruitless, ElapsedMs: result.Took.Milliseconds(),
		Message: model.Message{
			CallID: call.ID, Tool: call.Tool, Text: result.Text, Images: result.Images, Failed: result.Failed,
		},
	})
	return result
}
