package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"glrs/core/text"
)

// These bound a reply, at many times what a model writes unless it is stuck in a loop.
const (
	maxReply = 16 << 20
	maxCalls = 1000
)

// An openReply is what has arrived of a reply, in any protocol.
type openReply struct {
	onDelta         func(Delta)
	text, reasoning strings.Builder
	calls           []*openCall
	usage           Usage
	// finish is the provider's reason for ending the reply, and empty until it gives one.
	finish string
}

type openCall struct {
	index     *int
	id, tool  string
	arguments []byte
	native    json.RawMessage
}

func (c *openCall) complete() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (r *openReply) say(text string) {
	if text != "" {
		r.text.WriteString(text)
		r.onDelta(Delta{Text: text})
	}
}

func (r *openReply) think(text string) {
	if text != "" {
		r.reasoning.WriteString(text)
		r.onDelta(Delta{Text: text, Reasoning: true})
	}
}

// nextThought sets the reasoning to come apart from what there is.
func (r *openReply) nextThought() {
	if so := r.reasoning.String(); so != "" && !strings.HasSuffix(so, "\n\n") {
		r.think("\n\n")
	}
}

func (r *openReply) empty() bool { return r.text.Len()+r.reasoning.Len()+len(r.calls) == 0 }

func (r *openReply) tooLarge() bool {
	size := r.text.Len() + r.reasoning.Len()
	for _, call := range r.calls {
		size += len(call.arguments)
	}
	return size > maxReply || len(r.calls) > maxCalls
}

// whole returns the finished reply. native, if not nil, becomes [Message.Native].
func (r *openReply) whole(native any) (reply Reply, err error) {
	reply = Reply{Message: Message{Text: r.text.String(), Reasoning: r.reasoning.String()}, Usage: r.usage}
	switch r.finish {
	case "length", "max_tokens", "max_output_tokens", "model_length":
		reply.Cut = "length"
	case "content_filter", "refusal", "incomplete":
		reply.Cut = r.finish
	}
	for i, open := range r.calls {
		call := NewCall(open.id, open.tool, open.arguments)
		call.Native = open.native
		if reply.Cut != "" && i == len(r.calls)-1 && !open.complete() {
			call.Broken = "the reply was cut off (" + reply.Cut + ") before the arguments were complete"
		}
		reply.Message.Calls = append(reply.Message.Calls, call)
	}
	if native != nil {
		reply.Message.Native, err = text.JSON(native)
	}
	return reply, err
}

// errForeign is what a protocol says of JSON that is none of its events.
var errForeign = errors.New("not of this protocol")

// gather passes each event that next returns to add, which fills reply, until
// the stream ends. It returns nil if the reply is then whole.
func (x *exchange) gather(reply *openReply, next func() ([]byte, error), add func([]byte) error) error {
	reply.onDelta = x.request.OnDelta
	for first := true; ; first = false {
		data, err := next()
		if err != nil {
			return x.ending(reply, err)
		}
		err = add(data)
		switch _, refused := errors.AsType[*Error](err); {
		case refused:
			return err
		case reply.tooLarge():
			return &Error{Class: Fatal, Message: fmt.Sprintf(
				"%s sent a reply of more than %d MiB or %d tool calls; the model may be stuck in a loop", x.id, maxReply>>20, maxCalls)}
		case err != nil && first && (x.events.done || (x.jsonLines && errors.Is(err, errForeign))):
			return x.notAnAPI(data)
		case reply.finish != "":
			x.expectEnd()
		case err != nil && !errors.Is(err, errForeign):
			return x.cutShort("a chunk cannot be read: " + err.Error())
		}
	}
}

// ending judges how the stream ended. Either a finish reason or an end marker makes a reply whole.
func (x *exchange) ending(reply *openReply, err error) error {
	if _, refused := errors.AsType[*Error](err); refused {
		return err
	}
	closed := errors.Is(err, io.EOF)
	x.events.done = x.events.done || (closed && reply.finish != "")
	switch {
	case reply.finish == "model_context_window_exceeded":
		return x.refusal(http.StatusOK, nil, []byte(reply.finish))
	case reply.finish == "error", reply.finish == "network_error", reply.finish == "insufficient_system_resource":
		return x.cutShort("it ended with the reason " + reply.finish)
	case reply.finish != "":
		return nil
	case closed && reply.empty():
		// Some local servers say no more than this when the prompt does not fit.
		e := &Error{Class: Retryable, stubborn: true, Message: x.id + " sent an empty reply"}
		if Estimate(x.request) >= smallestWindow {
			e.ifPersistent = Overflow
			e.Message += ", which may mean that the conversation is over its context size"
		}
		return e
	case x.events.done:
		return nil
	case closed:
		return x.cutShort("the stream closed with no end marker")
	}
	return x.cutShort(err.Error())
}
