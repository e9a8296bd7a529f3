package extapi

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"glrs/core/text"
	"glrs/runtime"
)

// paintEvery is the least time between two rounds of asking widgets for their lines.
const paintEvery = 30 * time.Millisecond

// widgets is what a suite's extensions put on the screen. Nothing polls them:
// they are asked again after any JavaScript has run, and when the screen says
// that something they may show has changed.
type widgets struct {
	status, footer, activity registry[callback]
	themes                   registry[map[text.Tone]string]
	keys                     names[KeySpec]
	completers               names[completer]

	scope   *runtime.Scope // of painting, which must not cause more painting
	due     atomic.Bool
	painted atomic.Int64 // when, in Unix nanoseconds

	// The rest belongs to the loop.
	mounts []*mount
	shown  Widgets
}

// A KeySpec is a key that an extension has bound.
type KeySpec struct {
	Key         string `json:"key"`
	Ctrl        bool   `json:"ctrl,omitempty"`
	Shift       bool   `json:"shift,omitempty"`
	Description string `json:"description"`
	run         callback
}

func (k KeySpec) key() string {
	name := k.Key
	if k.Shift {
		name = "shift+" + name
	}
	if k.Ctrl {
		name = "ctrl+" + name
	}
	return name
}

type completer struct {
	sigil    string
	complete callback
}

func (c completer) key() string { return c.sigil }

// A Completion is one item of an extension's menu.
type Completion struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

func widgetMembers() group {
	return group{
		"status":   adds(func(s *suite) *registry[callback] { return &s.widgets.status }),
		"footer":   adds(func(s *suite) *registry[callback] { return &s.widgets.footer }),
		"activity": adds(func(s *suite) *registry[callback] { return &s.widgets.activity }),
		"key": method(func(c call) any {
			spec := c.arg(0, "spec").object()
			c.suite.widgets.keys.claim(c, KeySpec{
				Key: strings.ToLower(spec.field("key").str()), Description: oneLine(spec.field("description").strOr("")),
				Ctrl: spec.field("ctrl").truthy(), Shift: spec.field("shift").truthy(), run: spec.field("run").function(),
			})
			return nil
		}),
		"autocomplete": method(func(c call) any {
			provider := c.arg(0, "provider").object()
			sigil := provider.field("sigil")
			if slices.Contains([]string{"", "/", "@"}, sigil.str()) || strings.Contains(sigil.str(), " ") {
				sigil.mustBe(`a sign such as "#"; "/" and "@" are taken`)
			}
			return c.handle("dispose", c.suite.widgets.completers.claim(c, completer{sigil.str(), provider.field("complete").function()}))
		}),
	}
}

// adds is the member that puts its one argument, a function, in a registry.
func adds(in func(*suite) *registry[callback]) method {
	return func(c call) any {
		in(c.suite).add(c.extension, c.arg(0, "render").function())
		return nil
	}
}

// SetActivity tells widgets what the conversation is doing.
func (h *Host) SetActivity(a Activity) {
	h.activity.Store(&a)
	h.Repaint()
}

// Repaint has the widgets rendered again soon, and shown if they changed.
func (h *Host) Repaint() {
	if s := h.present(); s != nil {
		s.repaint()
	}
}

// Paint is Repaint at once, and returns when the screen has been told.
func (h *Host) Paint(ctx context.Context) {
	onLoop(ctx, h, func(s *suite) any { s.paint(); return nil })
}

// ran is called after each job of the loop.
func (s *suite) ran(scope *runtime.Scope) {
	if scope != s.widgets.scope {
		s.repaint()
	}
}

func (s *suite) repaint() {
	w := &s.widgets
	if s.host.screen() == nil || w.due.Swap(true) {
		return
	}
	time.AfterFunc(time.Until(time.Unix(0, w.painted.Load()).Add(paintEvery)), func() {
		w.scope.Post(func() {
			w.due.Store(false)
			s.paint()
		})
	})
}

// paint renders every widget. It is for the loop only.
func (s *suite) paint() {
	h, w := s.host, &s.widgets
	if present := h.present(); present != nil && present != s {
		return
	}
	w.painted.Store(time.Now().UnixNano())
	now := Widgets{Theme: map[text.Tone]string{}, Mounts: s.renderMounts(), Renderers: s.generation()}
	for _, status := range w.status.all() {
		status.value.draw(func(result arg) {
			if segment := oneLine(result.str()); segment != "" {
				now.Status = append(now.Status, segment)
			}
		})
	}
	for _, footer := range w.footer.all() {
		footer.value.draw(func(result arg) { now.Footer = append(now.Footer, result.lines()...) })
	}
	if a := h.activity.Load(); a != nil && a.Busy {
		state := fields{"busy": true, "queued": a.Queued, "columns": h.columns(), "phase": nil}
		if a.Phase != "" {
			state["phase"] = fields{"name": a.Phase, "ms": time.Since(a.Since).Milliseconds()}
		}
		now.Activity = firstLines(w.activity.all(), state)
	}
	for _, theme := range w.themes.all() {
		maps.Copy(now.Theme, theme.value)
	}
	for _, k := range w.keys.winners() {
		now.Keys = append(now.Keys, Key{Key: k.Key, Ctrl: k.Ctrl, Shift: k.Shift})
	}
	for _, c := range w.completers.winners() {
		now.Sigils = append(now.Sigils, c.sigil)
	}
	if !reflect.DeepEqual(now, w.shown) {
		w.shown = now
		h.painter.Store(s)
		h.screen().Show(now)
	}
}

// try calls the function, and has read take its result unless that is missing.
// A throw in either is the error. It is for the loop only.
func (f callback) try(read func(result arg), args ...any) error {
	result, err := f.now(args...)
	if err != nil || result.missing() {
		return err
	}
	return f.ext.rt.Try(func() { read(result) })
}

// draw is try, and reports the error.
func (f callback) draw(read func(result arg), args ...any) {
	if err := f.try(read, args...); err != nil {
		f.ext.report(f.member, err)
	}
}

// firstLines returns the lines of the first renderer that gives any, or nil.
func firstLines(renderers []*registered[callback], args ...any) (lines []text.Line) {
	for _, renderer := range renderers {
		if renderer.value.draw(func(result arg) { lines = result.lines() }, args...); lines != nil {
			break
		}
	}
	return lines
}

// react runs the answer to a key or a click on the loop, in the order of the
// calls, and paints at once.
func (h *Host) react(do func(*suite)) {
	if s := h.painter.Load(); s != nil {
		s.scope.Post(func() {
			do(s)
			s.paint()
		})
	}
}

// fire calls a function whose result is of no use. It is for the loop only.
func (f callback) fire(args ...any) { f.draw(func(arg) {}, args...) }

// PressKey runs what is bound to a key.
func (h *Host) PressKey(key Key) {
	h.react(func(s *suite) {
		if bound := s.widgets.keys.find(KeySpec{Key: key.Key, Ctrl: key.Ctrl, Shift: key.Shift}.key()); bound != nil {
			bound.value.run.fire()
		}
	})
}

// Complete returns what an extension offers for the text after its sigil.
func (h *Host) Complete(ctx context.Context, sigil, query string) (found []Completion) {
	provider := h.suite().widgets.completers.find(sigil)
	if provider == nil {
		return nil
	}
	err := provider.value.complete.patiently(ctx, func(result arg) { result.decodeIfGiven(&found) }, query)
	if err != nil {
		provider.ext.report(fmt.Sprintf("completing %s", sigil), err)
		return nil
	}
	return found
}
