package runtime

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dop251/goja"
)

// timers fire in the order of their deadlines, which separate Go timers would not promise.
type timers struct {
	pending []*timer // soonest first
	byID    map[int]*timer
	lastID  int
	alarm   *time.Timer
}

type timer struct {
	id       int
	due      time.Time
	scope    *Scope
	callback goja.Callable
	unwatch  func() bool
}

func byDeadline(a, b *timer) int { return cmp.Or(a.due.Compare(b.due), a.id-b.id) }

// startTimer calls back once, in the current scope, unless stopTimer gets the id first.
func (r *Runtime) startTimer(callback goja.Value, milliseconds float64) int {
	ts := &r.timers
	if ts.byID == nil {
		ts.byID = map[int]*timer{}
		ts.alarm = time.AfterFunc(time.Hour, func() { r.root.Post(r.fireTimers) })
		context.AfterFunc(r.ctx, func() { ts.alarm.Stop() })
	}
	ts.lastID++
	t := &timer{
		id:       ts.lastID,
		due:      time.Now().Add(time.Duration(milliseconds * float64(time.Millisecond))),
		scope:    r.Current(),
		callback: callable(callback),
	}
	t.unwatch = context.AfterFunc(t.scope.ctx, func() { r.root.Post(func() { r.stopTimer(t.id) }) })
	at, _ := slices.BinarySearchFunc(ts.pending, t, byDeadline)
	ts.pending, ts.byID[t.id] = slices.Insert(ts.pending, at, t), t
	ts.setAlarm()
	return t.id
}

func (r *Runtime) stopTimer(id int) {
	ts := &r.timers
	t, ok := ts.byID[id]
	if !ok {
		return
	}
	t.unwatch()
	delete(ts.byID, id)
	if at, ok := slices.BinarySearchFunc(ts.pending, t, byDeadline); ok {
		ts.pending = slices.Delete(ts.pending, at, at+1)
		ts.setAlarm()
	}
}

func (r *Runtime) fireTimers() {
	ts, now := &r.timers, time.Now()
	for len(ts.pending) > 0 && !ts.pending[0].due.After(now) {
		t := ts.pending[0]
		ts.pending[0], ts.pending = nil, ts.pending[1:]
		t.scope.Post(func() {
			if ts.byID[t.id] != nil {
				r.stopTimer(t.id)
				must(t.callback(nil))
			}
		})
	}
	ts.setAlarm()
}

func (ts *timers) setAlarm() {
	if len(ts.pending) == 0 {
		ts.alarm.Stop()
		return
	}
	ts.alarm.Reset(time.Until(ts.pending[0].due))
}
