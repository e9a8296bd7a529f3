package extapi

import (
	"context"
	"fmt"
	"sync"

	"github.com/dop251/goja"

	"glrs/core/model"
	"glrs/core/schema"
	"glrs/extapi/discover"
)

// A Client is what a program on the far side of a surface brings to the conversation.
type Client struct {
	// Instructions end the system prompt.
	Instructions string
	// Tools run in the client. They pass filters, handlers and guards as any tool
	// does, and count as reading, since they change nothing here.
	Tools []model.Tool
	// Run waits for the result of a call. No time limit applies.
	Run func(ctx context.Context, call model.Call) (ClientResult, error)
}

// A ClientResult is what came of a call in the client.
type ClientResult struct {
	Text   string        `json:"content"`
	Images []model.Image `json:"images,omitempty"`
	Failed bool          `json:"failed"`
}

// anyInput leaves the check of a call's input to the client, whose schema it is.
var anyInput = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile([]byte(`{"type": "object"}`)) })

// Welcome puts what a client brings in place of what the last one brought.
func (h *Host) Welcome(client Client) error {
	s := h.suite()
	e := &extension{candidate: &candidate{Source: discover.Client}, host: h, suite: s, rt: s.rt, scope: s.scope}
	var removals []func()
	leave := func() {
		for _, remove := range removals {
			remove()
		}
	}
	removals = append(removals, s.system.add(e, contribution{text: client.Instructions}))
	if previous := h.farewell.Swap(&leave); previous != nil {
		(*previous)()
	}
	for _, offered := range client.Tools {
		if !isName(offered.Name) {
			return fmt.Errorf("the tool name %q is not 1 to 64 letters, digits, _ or -", offered.Name)
		}
		if s.tools.find(offered.Name) != nil {
			return fmt.Errorf("there is already a tool named %q; give yours another name", offered.Name)
		}
		execute := callback{ext: e, fn: func(_ goja.Value, args ...goja.Value) (goja.Value, error) {
			return e.callClient(client, offered.Name, args[0], args[1], args[2])
		}}
		t := &tool{Tool: offered, access: reads, execute: execute, compiled: anyInput}
		removals = append(removals, s.tools.add(e, t))
	}
	return nil
}

// Reads reports whether the calls of a tool run beside those of others.
func (h *Host) Reads(tool string) bool { return h.turns.Reads(tool) }

// callClient is the `execute` of a client's tool.
func (e *extension) callClient(client Client, name string, input, signal, about goja.Value) (goja.Value, error) {
	encoded, err := e.rt.JSON(input)
	if err != nil {
		return nil, err
	}
	call := model.Call{ID: about.ToObject(e.rt.VM()).Get("id").String(), Tool: name, Input: encoded}
	ctx, cancel := e.rt.ContextOf(signal)
	return e.rt.Async(func(context.Context) (any, error) {
		defer cancel()
		defer e.host.unasked.Pause()()
		return client.Run(ctx, call)
	}), nil
}
