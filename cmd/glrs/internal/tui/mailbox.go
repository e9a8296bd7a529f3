package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"glrs/core"
)

// streamFrame is the least time between two frames of streamed text.
const streamFrame = time.Second / 16

// A change is work for the model's goroutine.
type change func(*model) tea.Cmd

// A beat moves the spinner on. It shares a frame with streamed text, if there is any.
type beat struct{}

// A mailbox carries events and changes to the model, in order, without making
// the sender wait. What arrives within a frame is delivered together.
type mailbox struct {
	mu           sync.Mutex
	waiting      batch
	some, urgent chan struct{}
}

// A batch holds values of type [core.Event], [change] and [beat].
type batch []any

func newMailbox() *mailbox {
	return &mailbox{some: make(chan struct{}, 1), urgent: make(chan struct{}, 1)}
}

func (b *mailbox) post(item any) {
	b.mu.Lock()
	b.waiting = append(b.waiting, item)
	b.mu.Unlock()
	switch item.(type) {
	case core.Delta, core.ToolOutput, beat:
	default:
		nudge(b.urgent)
	}
	nudge(b.some)
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (b *mailbox) take() (taken batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken, b.waiting = b.waiting, nil
	return taken
}

func (b *mailbox) deliver(ctx context.Context, send func(tea.Msg)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.some:
		}
		send(b.take())
		select {
		case <-b.urgent:
		case <-time.After(streamFrame):
		}
	}
}

// after returns a command that makes a change once some time has passed.
func after(d time.Duration, fn change) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return fn })
}

// redraw is the change that only causes a frame.
func redraw(*model) tea.Cmd { return nil }
