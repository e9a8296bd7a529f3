package agui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/model"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// A thread is one conversation. Apart from attended, it belongs to whoever holds its slot.
type thread struct {
	*served.Conversation
	// turn is nil between turns. It outlasts a run that ends to wait for the client.
	turn *turn
	// attended is the context of the latest turn. The client can be asked only while that lasts.
	attended atomic.Pointer[context.Context]
}

func openThread(ctx context.Context, setup served.Setup) (*thread, error) {
	c, err := setup.New()
	if err != nil {
		return nil, err
	}
	t := &thread{Conversation: c}
	if _, err := c.Begin(ctx, t); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return t, nil
}

func (t *thread) close() error {
	t.endTurn()
	return t.Close()
}

// endTurn stops the turn, unless it has ended, and waits for it.
func (t *thread) endTurn() {
	if t.turn != nil {
		select {
		case <-t.turn.done:
		default:
			// Before its question closes, which would otherwise read as the user's refusal.
			t.Agent.Interrupt()
		}
		t.turn.cancel()
		<-t.turn.done
		t.turn = nil
	}
}

// run answers one request.
func (t *thread) run(ctx context.Context, in *input, out *stream) {
	out.emit("RUN_STARTED", object{"threadId": in.ThreadID, "runId": in.RunID, "protocolVersion": "1.0"})
	if err := t.accept(in); err != nil {
		out.emit("RUN_ERROR", object{"message": err.Error(), "code": "invalid_input"})
		return
	}
	turn, told := t.turn, mark{}
	turn.out = out
	if turn.follow(ctx, t.Feed); ctx.Err() == nil {
		turn.finish(in)
		exchanges := exchangesOf(turn.view)
		told.Told = exchanges[len(exchanges)-1].toldDigest()
	}
	if turn.over || told.Told == "" {
		t.endTurn()
	}
	t.Agent.Record(told.entry())
}

// accept gives a run's answers to the turn that waits for them, or else starts a new turn.
func (t *thread) accept(in *input) error {
	if len(in.Messages) == 0 && t.turn != nil {
		in.Messages = t.turn.view
	}
	if err := t.Welcome(extapi.Client{Instructions: in.instructions(), Tools: in.tools(), Run: t.handOver}); err != nil {
		return err
	}
	exchanges := exchangesOf(in.Messages)
	switch {
	case len(exchanges) > 0 && t.carriesOn(exchanges):
		return t.turn.resume(in, exchanges[len(exchanges)-1])
	case len(exchanges) == 0 || slices.ContainsFunc(in.Resume, func(r resumption) bool { return r.Status != "cancelled" }):
		return errors.New("nothing waits for this answer any more; cancel the interrupt to go on")
	}
	return t.begin(in, exchanges)
}

// carriesOn reports whether a history is that of the turn that waits.
func (t *thread) carriesOn(exchanges []exchange) bool {
	if t.turn == nil {
		return false
	}
	known, last := recordedIn(t.Agent.Log().Entries()), len(exchanges)-1
	return len(known) == len(exchanges) && agreed(known, exchanges[:last]) == last &&
		known[last].Asked == exchanges[last].askedDigest() && (len(exchanges[last].replies) > 0 || t.turn.question != nil)
}

func (t *thread) begin(in *input, exchanges []exchange) error {
	last, next := exchanges[len(exchanges)-1], core.Input{Onward: true}
	if !last.awaitsModel() {
		return errors.New("the history ends with an answer, so there is nothing to reply to")
	}
	if len(last.replies) == 0 {
		asked, err := last.asked.entry()
		if err != nil {
			return err
		}
		if strings.TrimSpace(asked.Text) == "" && asked.Images == nil {
			return errors.New("the user's message is empty")
		}
		exchanges, next = exchanges[:len(exchanges)-1], core.Input{Text: asked.Text, Images: asked.Images, Attached: in.context()}
	}
	// An extension may have begun a turn that no client follows.
	if t.endTurn(); !t.Agent.Idle() {
		t.Stop()
	}
	adding, err := reconcile(t.Agent.Log(), exchanges)
	if err != nil {
		return err
	}
	if !next.Onward {
		adding = append(adding, mark{Asked: last.askedDigest()}.entry())
	}
	for _, e := range adding {
		t.Agent.Record(e)
	}
	t.Feed.Drop()

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	t.turn = &turn{host: t.Host, cancel: cancel, done: done, calls: map[string]*call{}}
	t.turn.adopt(in)
	t.attended.Store(&ctx)
	go func() {
		defer close(done)
		t.Feed.Push(settled{t.Do(ctx, func() error { return t.Say(ctx, next) })})
	}()
	return nil
}

// The events that a thread adds to its feed.
type (
	// settled says that the turn, and any that followed from it, has ended.
	settled struct{ err error }
	// handed is a call of a client's tool that the guards have let through.
	handed struct {
		model.Call
		result chan extapi.ClientResult
	}
	// question waits for an answer until withdrawn is closed.
	question struct {
		ui.Question
		id        string
		answer    chan *ui.Answer
		withdrawn <-chan struct{}
	}
)

func (settled) Kind() string   { return "settled" }
func (*handed) Kind() string   { return "handed" }
func (*question) Kind() string { return "question" }

// Ask ends the run with an interrupt, and waits for the run that resumes it.
// Between turns, as when a project asks for trust, nobody is there.
func (t *thread) Ask(ctx context.Context, q ui.Question) (*ui.Answer, error) {
	if q.Secret {
		return nil, nil
	}
	asked := &question{q, newID(), make(chan *ui.Answer, 1), ctx.Done()}
	answer, _ := await(ctx, t, asked, asked.answer)
	return answer, ctx.Err()
}

// handOver ends the run with a call for the client, and waits for the run that has its result.
func (t *thread) handOver(ctx context.Context, call model.Call) (extapi.ClientResult, error) {
	waiting := &handed{call, make(chan extapi.ClientResult, 1)}
	result, ok := await(ctx, t, waiting, waiting.result)
	if !ok {
		return result, fmt.Errorf("%s runs in the client, which gave no result", call.Tool)
	}
	return result, nil
}

// await puts something to the client, and waits for its reply for as long as the turn lasts.
func await[T any](ctx context.Context, t *thread, e core.Event, replies chan T) (reply T, ok bool) {
	if attended := t.attended.Load(); attended != nil {
		t.Feed.Push(e)
		select {
		case reply, ok = <-replies:
		case <-ctx.Done():
		case <-(*attended).Done():
		}
	}
	return reply, ok
}
