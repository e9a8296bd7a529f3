package tui

import (
	"context"
	"time"

	"glrs/extapi"
)

// commandLead is how long a command holds back the line entered after it.
const commandLead = 300 * time.Millisecond

// An outbox hands lines to the host in the order they were entered, off the screen's goroutine.
type outbox struct {
	previous <-chan struct{} // closed when the next line may go
}

func (o *outbox) send(ctx context.Context, host *extapi.Host, line string, steer bool) {
	previous, passed := o.previous, make(chan struct{})
	o.previous = passed
	go func() {
		defer close(passed)
		<-previous
		hand(ctx, host, line, steer)
	}()
}

// hand submits a line. It waits for a message to be queued, but only briefly for a command to end.
func hand(ctx context.Context, host *extapi.Host, line string, steer bool) {
	if ctx.Err() != nil {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		host.Submit(ctx, line, steer)
	}()
	var lead <-chan time.Time
	if extapi.IsCommand(line) {
		lead = time.After(commandLead)
	}
	select {
	case <-done:
	case <-lead:
	}
}
