package extapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"glrs/core/model"
	"glrs/extapi/internal/arg"
)

// An interval is a point in a turn at which its history may change: no model
// is being called and every call has its result.
type interval struct {
	mu   sync.Mutex
	turn context.Context // nil outside an interval
	work sync.Mutex
}

// open runs f as an interval, and returns once the work begun in it has ended.
func (i *interval) open(turn context.Context, f func()) {
	set := func(turn context.Context) {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.turn = turn
	}
	set(turn)
	f()
	set(nil)
	i.work.Lock()
	defer i.work.Unlock()
}

func (i *interval) isOpen() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.turn != nil
}

// enter keeps the turn waiting until leave is called. It returns nil if no
// interval is open, or other work has entered it.
func (i *interval) enter() (turn context.Context, leave func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.turn == nil || !i.work.TryLock() {
		return nil, nil
	}
	return i.turn, i.work.Unlock
}

// announceStep tells the before_step handlers how full the window is.
func (t *turns) announceStep(ctx context.Context, step int) {
	if !t.suite().handled(beforeStep) {
		return
	}
	size := t.size(ctx)
	size["step"] = step
	t.interval.open(ctx, func() { t.suite().tell(ctx, beforeStep, size) })
}

// madeRoom puts an overflow to its handlers, and reports whether one of them
// wants the request sent again.
func (t *turns) madeRoom(ctx context.Context, err error) (again bool) {
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Class != model.Overflow || !t.suite().handled(contextOverflow) {
		return false
	}
	size := t.size(ctx)
	maps.Copy(size, refusal{failure}.sizes())
	size["message"] = failure.Message
	t.interval.open(ctx, func() {
		err = t.suite().consult(ctx, contextOverflow, func() any { return size }, func(result arg.Value) bool {
			again = result.Truthy()
			return again
		})
	})
	if err != nil && ctx.Err() == nil {
		t.warn(fmt.Errorf("no room was made: %w", err))
	}
	return again
}

// size estimates the next request, from the provider's count of the last one where that still holds.
func (t *turns) size(ctx context.Context) fields {
	tokens := t.agent.Log().Summary().Tokens
	var req model.Request
	if tokens == 0 && t.fill(ctx, &req) == nil {
		tokens = model.Estimate(req)
	}
	size := t.child.sign(fields{"tokens": tokens})
	if info, _ := t.present().modelOf(t.child); info.Context > 0 {
		size["window"] = info.Context
	}
	return size
}
