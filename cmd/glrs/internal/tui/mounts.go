package tui

import (
	"image"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"glrs/extapi/ui"
)

const wheelRows = 3

var focusOrder = [...]ui.Placement{
	ui.Overlay, ui.Editor, ui.AboveEditor, ui.BelowEditor, ui.Footer, ui.Header,
}

// focused returns the mount that has the keys, if one does.
func (m *model) focused() *ui.Mount {
	for _, at := range focusOrder {
		if mount := m.widgets.Mounts[at]; mount.Focused {
			return &mount
		}
	}
	return nil
}

// focus gives a mount the keys at once, without waiting for its extension to hear of it.
func (m *model) focus(at ui.Placement) {
	mount := m.widgets.Mounts[at]
	mount.Focused = true
	m.widgets.Mounts[at] = mount
	m.host.Display.FocusMount(mount.ID)
}

// scriptKey names a key as extensions know it.
func scriptKey(key tea.KeyPressMsg) ui.Key {
	k := ui.Key{Key: tea.Key{Code: key.Code}.Keystroke(), Text: key.Text}
	k.Ctrl = key.Mod.Contains(tea.ModCtrl)
	k.Shift = key.Mod.Contains(tea.ModShift) || unicode.IsUpper(key.Code)
	renamed := map[string]string{"enter": "return", "esc": "escape", "pgup": "pageup", "pgdown": "pagedown"}
	if name, ok := renamed[k.Key]; ok {
		k.Key = name
	}
	k.Key = strings.ToLower(k.Key)
	return k
}

func (m *model) under(mouse tea.Mouse) (area, bool) {
	for _, a := range m.areas {
		if image.Pt(mouse.X, mouse.Y).In(a.Rectangle) {
			return a, true
		}
	}
	return area{}, false
}

func (m *model) click(mouse tea.Mouse) {
	switch a, ok := m.under(mouse); {
	case !ok || mouse.Button != tea.MouseLeft:
	case a.mount == nil:
		m.transcript.Click(mouse.Y - a.Min.Y)
	default:
		m.host.Display.MountClick(a.mount.ID, mouse.Y-a.Min.Y, mouse.X-a.Min.X)
	}
}

func (m *model) wheel(mouse tea.Mouse) {
	by := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	a, inside := m.under(mouse)
	switch q := m.questions.current(); {
	case by == 0:
	case q != nil && !inside && q.picker.Scrolls():
		q.picker.Scroll(by * wheelRows)
	case a.mount != nil && a.mount.Scrolls:
		m.host.Display.MountWheel(a.mount.ID, by*wheelRows)
	case mouse.Mod.Contains(tea.ModShift):
		m.transcript.Page(by)
	default:
		m.transcript.Scroll(by * wheelRows)
	}
}
