package plain

import (
	"errors"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/term"

	"glrs/core/text"
)

// An editor is one line being written. Package term does the editing and the
// history; it is fed one key at a time and draws nothing, since it would count
// wide characters as narrow and needs a terminal that can move the cursor.
type editor struct {
	sign   string
	secret bool

	term *term.Terminal
	keys feed
	// typed waits for the probe to put it at the caret.
	typed string
	line  string
	caret int // in bytes
}

// probe is a key that package term does not know, and so passes on with the state of the line.
const probe = "\x1f"

func newEditor(sign string, earlier func() []string) *editor {
	e := &editor{sign: sign}
	e.term = term.NewTerminal(&e.keys, "")
	e.term.History = &history{read: earlier}
	e.term.AutoCompleteCallback = func(line string, caret int, _ rune) (string, int, bool) {
		typed := e.typed
		e.line, e.caret, e.typed = line[:caret]+typed+line[caret:], caret+len(typed), ""
		return e.line, e.caret, typed != ""
	}
	return e
}

// apply takes a key or a paste.
func (e *editor) apply(event uv.Event) {
	switch event := event.(type) {
	case uv.PasteEvent:
		e.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(event.Content))
	case uv.KeyPressEvent:
		if event.Text != "" {
			e.insert(event.Text)
		} else {
			e.send(editingKey(event.Keystroke()))
		}
	}
}

func (e *editor) insert(s string) {
	e.typed = text.Clean(s)
	e.send("")
}

func (e *editor) send(keys string) {
	e.keys.rest = keys + probe
	_, _ = e.term.ReadLine() // it ends when the feed does
}

// editingKey returns what package term knows a key as, or "" if it edits nothing.
func editingKey(name string) string {
	switch name {
	case "left", "ctrl+b":
		return "\x02"
	case "right", "ctrl+f":
		return "\x06"
	case "up", "ctrl+p":
		return "\x10"
	case "down", "ctrl+n":
		return "\x0e"
	case "home", "ctrl+a":
		return "\x01"
	case "end", "ctrl+e":
		return "\x05"
	case "alt+left", "ctrl+left", "alt+b":
		return "\x1b[1;3D"
	case "alt+right", "ctrl+right", "alt+f":
		return "\x1b[1;3C"
	case "backspace", "ctrl+h":
		return "\x7f"
	case "delete", "ctrl+d":
		return "\x1b[3~"
	case "ctrl+w", "alt+backspace":
		return "\x17"
	case "ctrl+u":
		return "\x15"
	case "ctrl+k":
		return "\x0b"
	case "ctrl+t":
		return "\x14"
	}
	return ""
}

// row returns the line as one row, on either side of the caret.
func (e *editor) row() row {
	if e.secret {
		return row{sign: e.sign, before: strings.Repeat("•", min(len(e.line), 8))}
	}
	flat := strings.NewReplacer("\n", "↵", "\t", " ")
	return row{e.sign, flat.Replace(text.Clean(e.line[:e.caret])), flat.Replace(text.Clean(e.line[e.caret:]))}
}

// A feed is the terminal as package term sees it.
type feed struct{ rest string }

var errFed = errors.New("no more keys")

func (f *feed) Read(p []byte) (int, error) {
	if f.rest == "" {
		return 0, errFed
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

func (*feed) Write(p []byte) (int, error) { return len(p), nil }

// history is a [term.History] that is read when first browsed.
type history struct {
	read  func() []string
	lines []string
}

func (*history) Add(string) {}

func (h *history) Len() int {
	if h.read != nil {
		h.lines, h.read = h.read(), nil
	}
	return len(h.lines)
}

func (h *history) At(back int) string { return h.lines[len(h.lines)-1-back] }
