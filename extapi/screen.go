package extapi

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

// A Display is the extensions' part of the full screen, as the screen uses it: it asks
// them to draw, and hands them keys and clicks. Only a method that takes a context waits.
type Display struct {
	host     *Host
	painter  atomic.Pointer[suite] // whose widgets are on the screen
	activity atomic.Pointer[ui.Activity]
}

// SetActivity tells widgets what the conversation is doing.
func (d *Display) SetActivity(a ui.Activity) {
	d.activity.Store(&a)
	d.Repaint()
}

// Repaint has the widgets rendered again soon, and shown if they changed.
func (d *Display) Repaint() {
	if s := d.host.present(); s != nil {
		s.repaint()
	}
}

// Paint is Repaint at once, and returns when the screen has been told.
func (d *Display) Paint(ctx context.Context) {
	onLoop(ctx, d.host, func(s *suite) any { s.paint(); return nil })
}

// Render returns what extensions make of each item, or nil if ctx ends first.
func (d *Display) Render(ctx context.Context, items []ui.Drawable) []ui.Drawing {
	return onLoop(ctx, d.host, func(s *suite) []ui.Drawing {
		drawings := make([]ui.Drawing, len(items))
		for i, item := range items {
			drawings[i] = s.render(item)
		}
		return drawings
	})
}

// Complete returns what an extension offers for the text after its sigil.
func (d *Display) Complete(ctx context.Context, sigil, query string) (found []ui.Completion) {
	provider := d.host.suite().widgets.completers.find(sigil)
	if provider == nil {
		return nil
	}
	err := provider.value.complete.patiently(ctx, func(result arg.Value) { result.DecodeIfGiven(&found) }, query)
	if err != nil {
		provider.ext.report(fmt.Sprintf("completing %s", sigil), err)
		return nil
	}
	return found
}

// PressKey runs what is bound to a key.
func (d *Display) PressKey(key ui.Key) {
	d.react(func(s *suite) {
		if bound := s.widgets.keys.find(keySpec{Key: key.Key, Ctrl: key.Ctrl, Shift: key.Shift}.key()); bound != nil {
			bound.value.run.fire()
		}
	})
}

// FocusMount gives the keys to a focusable mount.
func (d *Display) FocusMount(id int) { d.tellMount(id, true, "", nil) }

// MountKey gives a key to a mount.
func (d *Display) MountKey(id int, key ui.Key) { d.tellMount(id, false, "onKey", key) }

// MountClick tells a mount of a click, counted from its top left cell.
func (d *Display) MountClick(id, row, column int) {
	d.tellMount(id, true, "onClick", fields{"row": row, "column": column})
}

// MountWheel asks a mount to scroll down by rows, or up if that is negative.
func (d *Display) MountWheel(id, rows int) { d.tellMount(id, false, "onWheel", rows) }

// tellMount calls a handler of a mount that is still open. With focus, a focusable one takes the keys first.
func (d *Display) tellMount(id int, focus bool, handler string, payload any) {
	d.react(func(s *suite) {
		at := slices.IndexFunc(s.widgets.mounts, func(m *mount) bool { return m.ID == id && !m.closed })
		if at < 0 {
			return
		}
		m := s.widgets.mounts[at]
		m.Focused = m.Focused || focus && m.Focusable
		if f, ok := m.handlers[handler]; ok {
			f.fire(payload)
		}
	})
}

// react runs the answer to a key or a click on the loop, in the order of the
// calls, and paints at once.
func (d *Display) react(do func(*suite)) {
	if s := d.painter.Load(); s != nil {
		s.scope.Post(func() {
			do(s)
			s.paint()
		})
	}
}
