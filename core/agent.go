// Package core runs turns, and knows nothing else.
//
// An [Agent] takes messages with Send and works through them one turn at a
// time: it calls the model, runs the tools that the model asks for, and calls
// the model again until it answers. Each fact of that is appended to a session
// log once and published as one [Event]. The prompt, the model, the tools and
// what may run are all the [Host]'s to decide. turn.go is the whole loop.
//
// Every method of an Agent is safe from any goroutine but a subscriber's.
package core

import (
	"context"
	"errors"
	"slices"
	"sync"

	"glrs/core/session"
	"glrs/core/text"
)

// ErrBusy means that a turn or other work holds the conversation, or waits to.
var ErrBusy = errors.New("the conversation is busy")

// Options say how many waiting messages an agent delivers at a time: one, or all.
type Options struct{ SteerAll, FollowUpAll bool }

// An Agent carries one conversation.
type Agent struct {
	host    Host
	options Options

	mu          sync.Mutex
	log         *session.Log
	subscribers []*func(Event)
	queue       queue
	cancel      context.CancelFunc // ends the turn or other work; nil when there is none
	linked      map[context.Context]context.CancelFunc
	working     bool // a goroutine is working through the queue
	closed      bool
	unsaved     bool // the user knows that the log cannot be written
	settled     sync.Cond
}

// New returns an idle agent that carries on the conversation in log.
func New(host Host, log *session.Log, options Options) *Agent {
	a := &Agent{host: host, log: log, options: options, linked: map[context.Context]context.CancelFunc{}}
	a.settled.L = &a.mu
	return a
}

// Subscribe has f called with every later event, in order and one at a time.
// The agent waits for f, so f must be quick and must not call the agent.
func (a *Agent) Subscribe(f func(Event)) (stop func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.subscribers = append(a.subscribers, &f)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.subscribers = slices.DeleteFunc(a.subscribers, func(other *func(Event)) bool { return other == &f })
	}
}

// Publish gives an event to the subscribers.
func (a *Agent) Publish(e Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.publish(e)
}

func (a *Agent) publish(e Event) {
	for _, f := range a.subscribers {
		(*f)(e)
	}
}

// Log returns the log of the conversation.
func (a *Agent) Log() *session.Log {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log
}

// Record appends an entry to the log and publishes it.
func (a *Agent) Record(e *session.Entry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	index, err := a.log.Append(e)
	a.publish(Logged{Index: index, Entry: e})
	a.saved(err)
}

// saved tells the user when saving starts to fail. The conversation goes on.
func (a *Agent) saved(err error) {
	if err != nil && !a.unsaved {
		a.publish(Printed{Lines: text.Lines(err.Error(), text.Danger), Problem: true})
	}
	a.unsaved = err != nil
}

// Switch moves the agent to another log, and returns the one it had for the
// caller to close. It must be called inside [Agent.Hold].
func (a *Agent) Switch(log *session.Log) (left *session.Log) {
	a.mu.Lock()
	defer a.mu.Unlock()
	left, a.log = a.log, log
	a.publish(Switched{ID: log.ID})
	return left
}

// Send queues a message and releases a held queue. With nothing running, its
// turn starts at once.
func (a *Agent) Send(in Input) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.queue.waiting = append(a.queue.waiting, in)
	a.release()
}

// Release lets a queue that an interrupt held go on.
func (a *Agent) Release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.release()
}

func (a *Agent) release() {
	a.queue.held = false
	if len(a.queue.waiting) == 0 {
		return
	}
	if a.working || a.cancel != nil {
		a.queueChanged()
		return
	}
	if ctx, in, ok := a.next(); ok {
		a.working = true
		go a.work(ctx, in)
	}
}

// TakeBack removes the newest waiting message and returns it.
func (a *Agent) TakeBack() (Input, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := len(a.queue.waiting) - 1
	if last < 0 {
		return Input{}, false
	}
	in := a.queue.waiting[last]
	a.queue.waiting = a.queue.waiting[:last]
	a.queue.held = a.queue.held && last > 0
	a.queueChanged()
	return in, true
}

// Interrupt ends the running turn and holds the queue. It reports whether it
// did either.
func (a *Agent) Interrupt() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	holds := len(a.queue.waiting) > 0 && !a.queue.held
	if holds {
		a.queue.held = true
		a.queueChanged()
	}
	if a.cancel != nil {
		a.cancel()
	}
	for _, cancel := range a.linked {
		cancel()
	}
	return holds || a.cancel != nil || len(a.linked) > 0
}

// Interruptible returns a context that the next interrupt ends, for work that
// runs beside the turns.
func (a *Agent) Interruptible(ctx context.Context) (linked context.Context, release func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	linked, cancel := context.WithCancel(ctx)
	if a.linked[linked] = cancel; a.closed {
		cancel()
	}
	return linked, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		cancel()
		delete(a.linked, linked)
	}
}

// Idle reports whether nothing runs, and nothing waits that may start.
func (a *Agent) Idle() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.idle()
}

func (a *Agent) idle() bool {
	return a.cancel == nil && (a.queue.held || len(a.queue.waiting) == 0)
}

// Pending counts the messages that wait.
func (a *Agent) Pending() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.queue.waiting)
}

// Hold keeps turns from starting until done is called, for work that changes
// the history. Interrupt ends the context. It fails with [ErrBusy] unless the
// agent is idle.
func (a *Agent) Hold(ctx context.Context, phase string) (held context.Context, done func(), err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.idle() || a.closed {
		return nil, nil, ErrBusy
	}
	held, a.cancel = context.WithCancel(ctx)
	a.publish(Working{Phase: phase})
	return held, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.cancel()
		a.cancel = nil
		a.publish(Working{})
		if !a.queue.held {
			a.release()
		}
		a.settle()
	}, nil
}

// Wait returns once the agent is idle and the host has closed the last turn.
func (a *Agent) Wait() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.working || a.cancel != nil {
		a.settled.Wait()
	}
}

// Close interrupts the agent for good, and waits for it.
func (a *Agent) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.Interrupt()
	a.Wait()
}

// work runs turns until the queue is empty or held.
func (a *Agent) work(ctx context.Context, in Input) {
	for more := true; more; {
		end := a.turn(ctx, in)
		synced := a.Log().Sync()

		a.mu.Lock()
		a.cancel()
		a.cancel = nil
		a.saved(synced)
		a.publish(end)
		a.mu.Unlock()

		a.host.CloseTurn(end)

		a.mu.Lock()
		ctx, in, more = a.next()
		a.working = more
		a.settle()
		a.mu.Unlock()
	}
}

// next starts a turn on the message that is due, if one may start. Steering
// that missed its turn goes first.
func (a *Agent) next() (context.Context, Input, bool) {
	if a.closed || a.queue.held || a.cancel != nil {
		return nil, Input{}, false
	}
	in, ok := a.queue.take(true, a.options.SteerAll)
	if !ok {
		in, ok = a.queue.take(false, a.options.FollowUpAll)
	}
	if !ok {
		return nil, Input{}, false
	}
	ctx, cancel := context.WithCancel(context.Background())
	a.cancel = cancel
	a.queueChanged()
	a.publish(TurnStarted{})
	return ctx, in, true
}

// steering takes the message that joins the turn at its next step.
func (a *Agent) steering(ctx context.Context) (Input, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() != nil {
		return Input{}, false
	}
	in, ok := a.queue.take(true, a.options.SteerAll)
	if ok {
		a.queueChanged()
	}
	return in, ok
}

func (a *Agent) settle() {
	if !a.working && a.cancel == nil {
		a.publish(Idle{})
		a.settled.Broadcast()
	}
}

func (a *Agent) queueChanged() {
	if len(a.queue.waiting) > 0 || a.queue.announced {
		a.publish(QueueChanged{Waiting: append([]Input{}, a.queue.waiting...), Held: a.queue.held})
	}
	a.queue.announced = len(a.queue.waiting) > 0
}
