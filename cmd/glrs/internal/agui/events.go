package agui

import (
	"slices"
	"strings"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
)

// A draft is a message that is being written.
type draft struct {
	*message
	text strings.Builder
}

// show sends the client an event, and keeps the view in step.
func (t *turn) show(e core.Event) {
	switch e := e.(type) {
	case core.StepStarted:
		t.stepStart, t.parent = len(t.view), ""
	case core.Delta:
		t.showDelta(e)
	case core.Retrying:
		// A snapshot is the protocol's way to take text back.
		if t.endMessages(); len(t.view) > t.stepStart {
			t.view, t.parent = t.view[:t.stepStart], ""
			t.out.emit("MESSAGES_SNAPSHOT", object{"messages": t.view})
		}
	case core.ToolStarted:
		c := &call{Call: model.Call{ID: e.CallID, Tool: e.Tool, Input: e.Input}}
		t.calls[c.ID], t.due = c, slices.DeleteFunc(t.due, func(due model.Call) bool { return due.ID == c.ID })
		// A client runs its tool as soon as it hears of the call, so that waits for the guards.
		if !t.runsInClient(c.Tool) {
			t.announce(c)
		}
	case *handed:
		if t.calls[e.ID] == nil {
			t.calls[e.ID] = &call{nested: true}
		}
		c := t.calls[e.ID]
		c.Call, c.result, t.pending = e.Call, e.result, append(t.pending, e.ID)
		t.announce(c)
	case *question:
		t.question = e
	case core.Logged:
		t.showEntry(e.Entry)
	case core.Printed:
		t.notice(strings.TrimSuffix(text.Plain(e.Lines), "\n"), e.Problem)
	case core.TurnEnded:
		t.endMessages()
		t.end = e
	case settled:
		if t.over = true; e.err != nil {
			t.end.Cause = e.err
		}
	}
}

func (t *turn) showDelta(e core.Delta) {
	switch {
	case e.Text == "":
	case !e.Reasoning:
		if t.endThought(); t.reply == nil {
			t.parent = newID()
			t.reply = t.startMessage("TEXT_MESSAGE_START", "assistant", t.parent)
		}
		t.extend("TEXT_MESSAGE_CONTENT", t.reply, e.Text)
	case t.thought != nil:
		t.extend("REASONING_MESSAGE_CONTENT", t.thought, e.Text)
	default:
		if info, _ := t.host.Model(); t.host.ShowsReasoning(info.Variant) {
			id := newID()
			t.out.emit("REASONING_START", object{"messageId": id})
			t.thought = t.startMessage("REASONING_MESSAGE_START", "reasoning", id)
			t.showDelta(e)
		}
	}
}

func (t *turn) startMessage(kind, role, id string) *draft {
	d := &draft{message: &message{ID: id, Role: role}}
	t.view = append(t.view, d.message)
	t.out.emit(kind, object{"messageId": id, "role": role})
	return d
}

func (t *turn) extend(kind string, d *draft, piece string) {
	d.text.WriteString(piece)
	d.Text = d.text.String()
	t.out.emit(kind, object{"messageId": d.ID, "delta": piece})
}

func (t *turn) endThought() {
	if t.thought != nil {
		t.out.emit("REASONING_MESSAGE_END", object{"messageId": t.thought.ID})
		t.out.emit("REASONING_END", object{"messageId": t.thought.ID})
		t.thought = nil
	}
}

func (t *turn) endMessages() {
	if t.endThought(); t.reply != nil {
		t.out.emit("TEXT_MESSAGE_END", object{"messageId": t.reply.ID})
		t.reply = nil
	}
}

func (t *turn) showEntry(e *session.Entry) {
	switch e.Type {
	case session.Assistant:
		t.endMessages()
		t.due = slices.Clone(e.Calls)
	case session.Tool:
		c, unanswered := t.calls[e.CallID], t.settle(e.CallID)
		// The client has the results that it gave.
		if delete(t.calls, e.CallID); c == nil || c.result != nil && !unanswered {
			return
		}
		t.announce(c)
		result := &message{ID: newID(), Role: "tool", ToolCallID: c.ID, Text: strings.ToValidUTF8(e.Text, "\uFFFD")}
		t.view = append(t.view, result)
		t.out.emit("TOOL_CALL_RESULT", object{"messageId": result.ID, "toolCallId": c.ID, "content": result.Text, "role": "tool"})
	case session.Notice:
		if e.Custom != "" {
			t.endMessages()
			t.out.emit("CUSTOM", object{"name": e.Custom, "value": e.Data})
		} else if e.Text != core.InterruptedNotice {
			t.notice(e.Text, false)
		}
	}
}

// announce tells the client of a call, once.
func (t *turn) announce(c *call) {
	if c.announced {
		return
	}
	c.announced = true
	// The parent is near the end of a view that may be long.
	at := len(t.view) - 1
	for t.parent != "" && at >= 0 && t.view[at].ID != t.parent {
		at--
	}
	if t.parent == "" || at < 0 {
		at, t.parent = len(t.view), newID()
		t.view = append(t.view, &message{ID: t.parent, Role: "assistant"})
	}
	parent := t.view[at]
	parent.ToolCalls, parent.raw = append(parent.ToolCalls, toolCall{c.ID, "function", function{c.Tool, string(c.Input)}}), nil
	t.out.emit("TOOL_CALL_START", object{"toolCallId": c.ID, "toolCallName": c.Tool, "parentMessageId": t.parent})
	t.out.emit("TOOL_CALL_ARGS", object{"toolCallId": c.ID, "delta": string(c.Input)})
	t.out.emit("TOOL_CALL_END", object{"toolCallId": c.ID})
}

// notice sends what glrs or an extension tells the user.
func (t *turn) notice(said string, problem bool) {
	tone := "info"
	if problem {
		tone = "warn"
	}
	t.out.emit("CUSTOM", object{"name": "notice", "value": object{"lines": strings.Split(said, "\n"), "tone": tone}})
}
