package extapi

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

// lastMount numbers mounts across reloads, so that a late key finds no wrong one.
var lastMount atomic.Int64

// A mount is a widget with a place on the screen. It belongs to the loop.
type mount struct {
	ui.Mount
	placement ui.Placement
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

func extentOr(a arg.Value, percent float64) extent {
	if a.Missing() {
		return extent{percent, true}
	}
	number, isPercent := strings.CutSuffix(a.String(), "%")
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !(n >= 0 && n < 1e6) {
		a.MustBe(`a number of cells, or a share such as "50%"`)
	}
	return extent{n, isPercent}
}

func placement(a arg.Value) ui.Placement {
	all := []ui.Placement{ui.Header, ui.AboveEditor, ui.Editor, ui.BelowEditor, ui.Footer, ui.Overlay}
	if !slices.Contains(all, ui.Placement(a.Str())) {
		a.MustBe(fmt.Sprintf("one of %v", all))
	}
	return ui.Placement(a.Str())
}

// mount adds a widget, over any other in its placement until it is closed.
func (c call) mount(spec arg.Value, at ui.Placement) any {
	screen, s, box := c.screen(), c.suite, spec.Field("overlay")
	m := &mount{
		placement: at, render: c.function(spec.Field("render")), handlers: map[string]callback{},
		width: extentOr(box.Field("width"), 100), height: extentOr(box.Field("height"), 100),
		row: extentOr(box.Field("row"), 0), column: extentOr(box.Field("column"), 0),
	}
	for _, name := range []string{"onKey", "onClick", "onWheel"} {
		if handler := spec.Field(name); !handler.Missing() {
			m.handlers[name] = c.function(handler)
		}
	}
	modal := at == ui.Editor || at == ui.Overlay && !box.Field("modal").IsFalse()
	m.ID, m.Focused, m.Focusable = int(lastMount.Add(1)), modal, !modal && spec.Field("focusable").Truthy()
	m.Scrolls = !spec.Field("onWheel").Missing()
	m.draw(screen)
	s.widgets.mounts = append(s.widgets.mounts, m)

	return group{
		"close":   method(func(call) any { m.closed = true; return nil }),
		"repaint": method(func(call) any { s.repaint(); return nil }),
		"focus": method(func(c call) any {
			if on := c.arg(0, "on").OptionalBool(); on != nil && m.Focusable {
				m.Focused = *on
			}
			return m.Focused
		}),
	}.bind(c.extension, c.member+"()")
}

func (m *mount) draw(screen ui.Screen) {
	columns, rows := screen.Size()
	width := max(columns-1, 1)
	if m.placement == ui.Overlay {
		x, y := m.column.of(columns), m.row.of(rows)
		m.Box = image.Rect(x, y, x+m.width.of(columns), y+m.height.of(rows)).Intersect(image.Rect(0, 0, columns, rows))
		width = max(m.Box.Dx(), 1)
	}
	m.Lines = []text.Line{}
	m.render.draw(func(result arg.Value) { m.Lines = result.Lines() }, width)
}

// renderMounts renders the newest mount of each placement.
func (s *suite) renderMounts() map[ui.Placement]ui.Mount {
	shown := map[ui.Placement]ui.Mount{}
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
