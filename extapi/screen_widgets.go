package extapi

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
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
	keys                     names[keySpec]
	completers               names[completer]

	scope   *runtime.Scope // of painting, which must not cause more painting
	due     atomic.Bool
	painted atomic.Int64 // when, in Unix nanoseconds

	// The rest belongs to the loop.
	mounts []*mount
	shown  ui.Widgets
}

// A keySpec is a key that an extension has bound.
type keySpec struct {
	Key         string `json:"key"`
	Ctrl        bool   `json:"ctrl,omitempty"`
	Shift       bool   `json:"shift,omitempty"`
	Description string `json:"description"`
	run         callback
}

func (k keySpec) key() string {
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

func widgetMembers() group {
	return group{
		"status":   adds(func(s *suite) *registry[callback] { return &s.widgets.status }),
		"footer":   adds(func(s *suite) *registry[callback] { return &s.widgets.footer }),
		"activity": adds(func(s *suite) *registry[callback] { return &s.widgets.activity }),
		"key": method(func(c call) any {
			spec := c.arg(0, "spec").Object()
			c.suite.widgets.keys.claim(c, keySpec{
				Key: strings.ToLower(spec.Field("key").Str()), Description: text.OneLine(spec.Field("description").StrOr("")),
				Ctrl: spec.Field("ctrl").Truthy(), Shift: spec.Field("shift").Truthy(), run: c.function(spec.Field("run")),
			})
			return nil
		}),
		"autocomplete": method(func(c call) any {
			provider := c.arg(0, "provider").Object()
			sigil := provider.Field("sigil")
			if slices.Contains([]string{"", "/", "@"}, sigil.Str()) || strings.Contains(sigil.Str(), " ") {
				sigil.MustBe(`a sign such as "#"; "/" and "@" are taken`)
			}
			return c.handle("dispose", c.suite.widgets.completers.claim(c, completer{sigil.Str(), c.function(provider.Field("complete"))}))
		}),
	}
}

// adds is the member that puts its one argument, a function, in a registry.
func adds(in func(*suite) *registry[callback]) method {
	return func(c call) any {
		in(c.suite).add(c.extension, c.function(c.arg(0, "render")))
		return nil
	}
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
	now := ui.Widgets{Theme: map[text.Tone]string{}, Mounts: s.renderMounts(), Renderers: s.generation()}
	for _, status := range w.status.all() {
		status.value.draw(func(result arg.Value) {
			if segment := text.OneLine(result.Str()); segment != "" {
				now.Status = append(now.Status, segment)
			}
		})
	}
	for _, footer := range w.footer.all() {
		footer.value.draw(func(result arg.Value) { now.Footer = append(now.Footer, result.Lines()...) })
	}
	if a := h.Display.activity.Load(); a != nil && a.Busy {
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
		now.Keys = append(now.Keys, ui.Key{Key: k.Key, Ctrl: k.Ctrl, Shift: k.Shift})
	}
	for _, c := range w.completers.winners() {
		now.Sigils = append(now.Sigils, c.sigil)
	}
	if !reflect.DeepEqual(now, w.shown) {
		w.shown = now
		h.Display.painter.Store(s)
		h.screen().Show(now)
	}
}

// firstLines returns the lines of the first renderer that gives any, or nil.
func firstLines(renderers []*registered[callback], args ...any) (lines []text.Line) {
	for _, renderer := range renderers {
		if renderer.value.draw(func(result arg.Value) { lines = result.Lines() }, args...); lines != nil {
			break
		}
	}
	return lines
}
