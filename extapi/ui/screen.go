package ui

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"time"

	"glrs/core/session"
	"glrs/core/text"
)

// A Drawable is a piece of the transcript that extensions may draw their own way.
type Drawable struct {
	// Entry is nil for a call that is still running.
	Entry *session.Entry
	// Reasoning selects an assistant entry's reasoning instead of its text.
	Reasoning bool
	// Tool and Input describe the call, for a tool entry or a running call.
	Tool  string
	Input json.RawMessage
}

// A Drawing is what extensions made of a [Drawable]. The zero value leaves it to the screen.
type Drawing struct {
	// Lines, unless nil, are drawn in its place.
	Lines []text.Line
	// Markdown, unless nil, is an answer's text after the transforms.
	Markdown *string
	// Call, unless empty, is a tool's summary and then its body.
	Call []text.Line
	// Result says that Call shows the result too, and not only the call.
	Result bool
}

// A Screen is the surface that draws. No method may block.
type Screen interface {
	// Show replaces what extensions have on the screen.
	Show(Widgets)
	// SetInput puts text before the draft.
	SetInput(text string)
	// Edit lets the user change a text in their editor.
	Edit(ctx context.Context, text string) (string, error)
	// Copy puts text on the clipboard.
	Copy(text string)
	// Verbose and Mouse change a setting unless on is nil, and return it.
	Verbose(on *bool) bool
	Mouse(on *bool) bool
	Size() (columns, rows int)
	Bindings() []Binding
}

// A Binding is a key of the screen's own, as /help lists it.
type Binding struct {
	Where       string `json:"where"`
	Keys        string `json:"keys"`
	Description string `json:"description"`
}

// Widgets is everything that extensions draw or listen for, at one moment.
type Widgets struct {
	Status []string
	Footer []text.Line
	// Activity, unless nil, replaces the activity row.
	Activity []text.Line
	// Mounts has the newest mount of each placement.
	Mounts map[Placement]Mount
	Keys   []Key
	Sigils []string
	Theme  map[text.Tone]string
	// Renderers changes whenever the transcript's renderers do.
	Renderers int
}

// A Placement is where a mount is drawn.
type Placement string

// The placements.
const (
	Header      Placement = "header"
	AboveEditor Placement = "above-editor"
	Editor      Placement = "editor"
	BelowEditor Placement = "below-editor"
	Footer      Placement = "footer"
	Overlay     Placement = "overlay"
)

// A Mount is a widget as it was last rendered.
type Mount struct {
	ID    int
	Lines []text.Line
	// Box is an overlay's place on the screen.
	Box image.Rectangle
	// Focused mounts get the keys. A Focusable one can be given them.
	Focused, Focusable bool
	// Scrolls says that it takes the wheel.
	Scrolls bool
}

// A Key is a key press, by the names that extensions know.
type Key struct {
	Key   string `json:"key"`
	Ctrl  bool   `json:"ctrl"`
	Shift bool   `json:"shift"`
	Text  string `json:"text"`
}

// Activity is what the conversation is doing.
type Activity struct {
	Busy   bool
	Queued int
	// Phase is empty while tools run.
	Phase string
	Since time.Time
}

// A Completion is one item of an extension's menu.
type Completion struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Detail picks out of a tool's input the few words that say what the call is about.
func Detail(input json.RawMessage) string {
	var in struct {
		Command, Pattern, Path string
		URLs                   []string
		Files                  []struct{ Path string }
	}
	_ = json.Unmarshal(input, &in) // a field of another type just stays empty
	switch {
	case in.Command+in.Pattern+in.Path != "":
		return cmp.Or(in.Command, in.Pattern, in.Path)
	case len(in.URLs) == 1:
		return in.URLs[0]
	case len(in.URLs) > 1:
		return fmt.Sprintf("%d pages", len(in.URLs))
	case len(in.Files) == 1:
		return in.Files[0].Path
	case len(in.Files) > 1:
		return fmt.Sprintf("%d files", len(in.Files))
	}
	return ""
}
