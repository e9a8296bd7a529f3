package acp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/extapi"
)

// A conversation is one session of the editor's.
type conversation struct {
	*served.Conversation
	agent *agent
	id    sdk.SessionId
	// past is how many entries the log held when it was opened.
	past int

	// known is set once the editor has the session's id, and can be asked about it.
	known atomic.Bool
	// ctx ends when the session closes.
	ctx    context.Context
	cancel context.CancelFunc

	// prompting is held by the prompt that runs, and guards unasked.
	prompting sync.Mutex
	// unasked is set while the question of trust waits for the first prompt.
	unasked bool

	// shown belongs to the goroutine of follow.
	shown shown
}

func newConversation(a *agent, opened *served.Conversation) *conversation {
	log := opened.Agent.Log()
	c := &conversation{Conversation: opened, agent: a, id: sdk.SessionId(log.ID), past: log.Entries().Len()}
	c.shown.running = map[string]*running{}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *conversation) close() error {
	c.cancel()
	c.prompting.Lock()
	defer c.prompting.Unlock()
	return c.Close()
}

// prompt runs a message or a command, and returns when the editor has had all that came of it.
func (c *conversation) prompt(ctx context.Context, in core.Input) (sdk.StopReason, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	// The SDK cancels the prompt before this one.
	c.prompting.Lock()
	defer c.prompting.Unlock()
	if ctx.Err() != nil || c.ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}

	c.inOrder(func() { c.shown.end = core.TurnEnded{} })
	// A command may change a setting, and so may the config of a project that is now trusted.
	unsettling := c.unasked || extapi.IsCommand(in.Text)
	err := c.Do(ctx, func() error {
		if c.unasked {
			if err := c.Reload(ctx); err != nil {
				return err
			}
			c.unasked = false
		}
		if extapi.IsCommand(in.Text) {
			c.Submit(ctx, in.Text, false)
			return nil
		}
		return c.Say(ctx, in)
	})
	if unsettling {
		c.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: c.options(c.ctx)}})
	}
	ended := make(chan core.TurnEnded, 1)
	c.inOrder(func() {
		c.announce()
		ended <- c.shown.end
	})

	switch {
	case ctx.Err() != nil || len(ended) == 0:
		return sdk.StopReasonCancelled, nil
	case err != nil:
		return "", err
	}
	switch end := <-ended; {
	case end.Outcome == core.Interrupted:
		return sdk.StopReasonCancelled, nil
	case errors.Is(end.Cause, core.ErrCut):
		return sdk.StopReasonMaxTokens, nil
	default:
		return sdk.StopReasonEndTurn, end.Cause
	}
}

// An errand is work for the goroutine of follow.
type errand func()

func (errand) Kind() string { return "errand" }

// inOrder runs f once the editor has been sent every event so far, unless the session closes first.
func (c *conversation) inOrder(f func()) {
	done := make(chan struct{})
	c.Feed.Push(errand(func() {
		f()
		close(done)
	}))
	select {
	case <-done:
	case <-c.ctx.Done():
	}
}

// follow sends the editor the events, until the session closes.
func (c *conversation) follow() {
	c.known.Store(true)
	c.announce()
	for {
		for e := c.Feed.Take(); e != nil; e = c.Feed.Take() {
			c.show(e)
		}
		c.showOutput()
		select {
		case <-c.Feed.Ready:
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *conversation) send(update sdk.SessionUpdate) {
	// A failed write ends the connection, and with it the session.
	_ = c.agent.editor.SessionUpdate(c.ctx, sdk.SessionNotification{SessionId: c.id, Update: update})
}

// sendText is send for a chunk of text. Those are most of what is sent, and the SDK
// would go through each some ten times to encode it.
func (c *conversation) sendText(kind, text string) {
	type object = map[string]any
	line, _ := json.Marshal(object{"jsonrpc": "2.0", "method": sdk.ClientMethodSessionUpdate, "params": object{
		"sessionId": c.id, "update": object{"sessionUpdate": kind, "content": object{"type": "text", "text": text}},
	}})
	if c.ctx.Err() == nil {
		_, _ = c.agent.wire.send(append(line, '\n'))
	}
}
