package extapi

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"glrs/core/text"
)

// lastMount numbers mounts across reloads, so that a late key finds no wrong one.
var lastMount atomic.Int64

// A mount is a widget with a place on the screen. It belongs to the loop.
type mount struct {
	Mount
	placement Placement
	closed    bool
	render    callback
	// handlers has onKey, onClick and onWheel, where they were given.
	handlers                   map[string]callback
	width, height, row, column extent
}

// An extent is a number of cells, or a percentage of the screen.
type extent struct {
	n       float64
	percent bool
}

func (e extent) of(whole int) int {
	if e.percent {
		return int(e.n * float64(whole) / 100)
	}
	return int(e.n)
}

func (a arg) extentOr(percent float64) extent {
	if a.missing() {
		return extent{percent, true}
	}
	number, isPercent := strings.CutSuffix(a.String(), "%")
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !(n >= 0 && n < 1e6) {
		a.mustBe(`a number of cells, or a share such as "50%"`)
	}
	return extent{n, isPercent}
}

func (a arg) placement() Placement {
	all := []Placement{Header, AboveEditor, Editor, BelowEditor, Footer, Overlay}
	if !slices.Contains(all, Placement(a.str())) {
		a.mustBe(fmt.Sprintf("one of %v", all))
	}
	return Placement(a.str())
}

// mount adds a widget, over any other in its placement until it is closed.
func (c call) mount(spec arg, at Placement) any {
	screen, s, box := c.screen(), c.suite, spec.field("overlay")
	m := &mount{
		placement: at, render: spec.field("render").function(), handlers: map[string]callback{},
		width: box.field("width").extentOr(100), height: box.field("height").extentOr(100),
		row: box.field("row").extentOr(0), column: box.field("column").extentOr(0),
	}
	for _, name := range []string{"onKey", "onClick", "onWheel"} {
		if handler := spec.field(name); !handler.missing() {
			m.handlers[name] = handler.function()
		}
	}
	modal := at == Editor || at == Overlay && !box.field("modal").isFalse()
	m.ID, m.Focused, m.Focusable = int(lastMount.Add(1)), modal, !modal && spec.field("focusable").truthy()
	m.Scrolls = !spec.field("onWheel").missing()
	m.draw(screen)
	s.widgets.mounts = append(s.widgets.mounts, m)

	return group{
		"close":   method(func(call) any { m.closed = true; return nil }),
		"repaint": method(func(call) any { s.repaint(); return nil }),
		"focus": method(func(c call) any {
			if on := c.arg(0, "on").optionalBool(); on != nil && m.Focusable {
				m.Focused = *on
			}
			return m.Focused
		}),
	}.bind(c.extension, c.member+"()")
}

func (m *mount) draw(screen Screen) {
	columns, rows := screen.Size()
	width := max(columns-1, 1)
	if m.placement == Overlay {
		x, y := m.column.of(columns), m.row.of(rows)
		m.Box = image.Rect(x, y, x+m.width.of(columns), y+m.height.of(rows)).Intersect(image.Rect(0, 0, columns, rows))
		width = max(m.Box.Dx(), 1)
	}
	m.Lines = []text.Line{}
	m.render.draw(func(result arg) { m.Lines = result.lines() }, width)
}

// renderMounts renders the newest mount of each placement.
func (s *suite) renderMounts() map[Placement]Mount {
	shown := map[Placement]Mount{}
	s.widgets.mounts = slices.DeleteFunc(slices.Clone(s.widgets.mounts), func(m *mount) bool {
		return m.closed || m.render.ext.scope.Context().Err() != nil
	})
	for _, m := range slices.Backward(s.widgets.mounts) {
		if _, covered := shown[m.placement]; !covered {
			m.draw(s.host.screen())
			shown[m.placement] = m.Mount
		}
	}
	return shown
}

// tellMount calls a handler of a mount that is still open. With focus, a focusable one takes the keys first.
func (h *Host) tellMount(id int, focus bool, handler string, payload any) {
	h.react(func(s *suite) {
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

// FocusMount gives the keys to a focusable mount.
func (h *Host) FocusMount(id int) { h.tellMount(id, true, "", nil) }

// MountKey gives a key to a mount.
func (h *Host) MountKey(id int, key Key) { h.tellMount(id, false, "onKey", key) }

// MountClick tells a mount of a click, counted from its top left cell.
func (h *Host) MountClick(id, row, column int) {
	h.tellMount(id, true, "onClick", fields{"row": row, "column": column})
}

// MountWheel asks a mount to scroll down by rows, or up if that is negative.
func (h *Host) MountWheel(id, rows int) { h.tellMount(id, false, "onWheel", rows) }
