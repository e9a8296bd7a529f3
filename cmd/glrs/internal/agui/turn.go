package agui

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/model"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// heartbeat keeps a quiet stream open through proxies.
const heartbeat = 15 * time.Second

// A turn is the agent's work on one message, over as many runs as it takes.
type turn struct {
	host   *extapi.Host
	cancel context.CancelFunc
	done   chan struct{}

	// out is the run that is being answered, and clientTools what it declared.
	out         *stream
	clientTools []model.Tool
	// view is the history as the client has it now.
	view []*message

	// reply and thought are the messages that are being written, and stepStart is where the step begins in view.
	reply, thought *draft
	stepStart      int
	// parent is the id of the message that the step's calls belong to.
	parent string
	// due are the step's calls that have not begun, and calls those that have no result yet.
	due   []model.Call
	calls map[string]*call
	// pending are the ids of the calls that wait for the client, in the order in which it got them.
	pending  []string
	question *question

	over bool
	end  core.TurnEnded
}

// A call is a tool call under way.
type call struct {
	model.Call
	// announced is set once the client knows of it.
	announced bool
	// nested marks one that another tool made.
	nested bool
	// result is set once it has been handed to the client.
	result chan extapi.ClientResult
}

func (t *turn) adopt(in *input) {
	t.view, t.clientTools, t.stepStart = in.Messages, in.tools(), len(in.Messages)
}

func (t *turn) runsInClient(tool string) bool {
	return slices.ContainsFunc(t.clientTools, func(declared model.Tool) bool { return declared.Name == tool })
}

// follow sends events until the turn ends or waits for the client, or ctx ends.
func (t *turn) follow(ctx context.Context, feed *served.Feed) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for ctx.Err() == nil && !t.over {
		if e := feed.Take(); e != nil {
			t.show(e)
			continue
		}
		if t.asks() || t.waitsForTools() {
			return
		}
		t.out.flush()
		select {
		case <-feed.Ready:
		case <-beat.C:
			t.out.write(":\n\n")
		case <-ctx.Done():
		}
	}
}

func (t *turn) asks() bool {
	if t.question == nil {
		return false
	}
	select {
	case <-t.question.withdrawn:
		return false
	default:
		return true
	}
}

// waitsForTools reports whether only the client can bring the turn further.
// The calls that run together all begin before the run ends.
func (t *turn) waitsForTools() bool {
	waiting := len(t.pending)
	moreToCome := len(t.due) > 0 && t.host.Reads(t.due[0].Tool) && waiting < core.MaxReaders
	return waiting > 0 && waiting == len(t.calls) && !moreToCome ||
		slices.ContainsFunc(t.pending, func(id string) bool { return t.calls[id].nested })
}

// finish sends the last events of a run.
func (t *turn) finish(in *input) {
	t.endMessages()
	finished := object{"threadId": in.ThreadID, "runId": in.RunID}
	switch {
	case !t.over && t.asks():
		finished["outcome"] = object{"type": "interrupt", "interrupts": []object{t.interrupt()}}
	case !t.over:
		finished["outcome"] = object{"type": "success", "pendingToolCallIds": append([]string{}, t.pending...)}
	case t.end.Outcome == core.Interrupted:
		finished["outcome"] = object{"type": "cancelled"}
	case t.end.Cause != nil:
		t.out.emit("RUN_ERROR", object{"message": t.end.Cause.Error(), "code": codeOf(t.end.Cause)})
		return
	}
	t.out.emit("RUN_FINISHED", finished)
}

func codeOf(err error) string {
	failure, ok := errors.AsType[*model.Error](err)
	switch {
	case !ok:
		return "failed"
	case failure.Class == model.Overflow:
		return "context_overflow@runner.overflow-compact-exhausted"
	}
	return "model_" + string(failure.Class)
}

// interrupt describes the open question.
func (t *turn) interrupt() object {
	q, value, reason := t.question, object{"type": "string"}, "input_required"
	var choices []object
	for _, choice := range q.Choices {
		choices = append(choices, object{"const": choice.Value, "title": choice.Label})
		if value["oneOf"] = choices; choice.Effect != "" {
			reason = "confirmation"
		}
	}
	if q.Initial != "" {
		value["default"] = q.Initial
	}
	interrupt := object{
		"id": q.id, "reason": reason, "message": core.Paragraphs(q.Title, strings.TrimSuffix(text.Plain(q.Body), "\n")),
		"responseSchema": object{"type": "object", "required": []string{"value"}, "properties": object{"value": value}},
	}
	if c := t.calls[q.CallID]; c != nil && c.announced {
		interrupt["reason"], interrupt["toolCallId"] = "tool_call", c.ID
	}
	return interrupt
}

// resume passes on the answer and the results that a run brings. If any is unsound, it passes on none.
func (t *turn) resume(in *input, last exchange) error {
	answers, forwarded := in.Resume, in.forwardedAnswer()
	if t.question != nil && len(answers) == 0 && forwarded != nil {
		answers, forwarded = []resumption{{t.question.id, "resolved", forwarded}}, nil
	}
	var answer *ui.Answer
	answered := false
	for _, given := range answers {
		var err error
		if t.question != nil && given.InterruptID == t.question.id {
			answer, err = answerTo(t.question.Question, given)
			answered = true
		} else if given.Status != "cancelled" {
			err = fmt.Errorf("nothing waits for the interrupt %q; cancel it to go on", given.InterruptID)
		}
		if err != nil {
			return err
		}
	}
	results, err := t.resultsIn(last, forwarded)
	if err != nil {
		return err
	}

	t.adopt(in)
	if answered {
		t.question.answer <- answer
		t.question = nil
	}
	for id, result := range results {
		t.calls[id].result <- result
		if t.settle(id); t.calls[id].nested {
			delete(t.calls, id)
		}
	}
	return nil
}

// settle notes that a call does not wait for the client, and reports whether it did.
func (t *turn) settle(id string) bool {
	before := len(t.pending)
	t.pending = slices.DeleteFunc(t.pending, func(other string) bool { return other == id })
	return len(t.pending) < before
}

// resultsIn finds the results of the calls that wait. A forwarded answer is that of the first.
func (t *turn) resultsIn(last exchange, forwarded json.RawMessage) (map[string]extapi.ClientResult, error) {
	results := map[string]extapi.ClientResult{}
	if forwarded != nil && len(t.pending) > 0 {
		result := extapi.ClientResult{Text: string(forwarded)}
		_ = json.Unmarshal(forwarded, &result.Text) // anything but a string stays JSON
		results[t.pending[0]] = result
	}
	for _, m := range last.replies {
		if slices.Contains(t.pending, m.ToolCallID) {
			e, err := m.entry()
			if err != nil {
				return nil, err
			}
			results[e.CallID] = extapi.ClientResult{Text: e.Text, Images: e.Images, Failed: e.Failed}
		}
	}
	return results, nil
}

// answerTo reads {"value": ...}, the value alone, or for a request for permission {"approved": ...}.
func answerTo(q ui.Question, given resumption) (*ui.Answer, error) {
	var payload struct {
		Value    *string
		Approved *bool
	}
	if json.Unmarshal(given.Payload, &payload) != nil && json.Unmarshal(given.Payload, &payload.Value) != nil {
		payload.Value, payload.Approved = nil, nil
	}
	if given.Status == "cancelled" || payload.Approved != nil && !*payload.Approved {
		return nil, nil
	}
	var values []string
	for _, choice := range q.Choices {
		if values = append(values, choice.Value); payload.Approved != nil && choice.Effect == ui.Allows {
			payload.Value = cmp.Or(payload.Value, &choice.Value)
		}
	}
	if given.Status != "resolved" || payload.Value == nil || !q.Accepts(*payload.Value) {
		return nil, fmt.Errorf(`cancel the interrupt, or resolve it with the payload {"value": %s}`,
			cmp.Or(strings.Join(values, " | "), "a string"))
	}
	return &ui.Answer{Value: *payload.Value}, nil
}
