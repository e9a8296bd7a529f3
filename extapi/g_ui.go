package extapi

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/charmbracelet/x/term"

	"glrs/core"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// uiMembers measure text and reach the screen.
func uiMembers() group {
	return group{
		"hasUI":   property(func(e *extension) any { return e.host.screen() != nil }),
		"columns": method(func(c call) any { return c.host.columns() }),
		"clip": method(func(c call) any {
			return text.Clip(c.arg(0, "text").Str(), c.arg(1, "limit").Int())
		}),
		"truncateHead": method(func(c call) any {
			return truncateHead(c.arg(0, "text").Str(), c.arg(1, "limit").Int())
		}),
		"ui": group{
			"capture": method(func(c call) any { return c.mount(c.arg(0, "spec").Object(), ui.Editor) }),
			"mount": method(func(c call) any {
				spec := c.arg(0, "spec").Object()
				return c.mount(spec, placement(spec.Field("placement")))
			}),
			"notify": method(func(c call) any {
				c.host.Agent.Publish(core.Printed{Lines: c.arg(0, "message").Content(c.arg(1, "tone").ToneOr(text.Muted))})
				return nil
			}),
			"setTheme": method(setTheme),
			"setInput": inSession(func(c call) any {
				draft := c.arg(0, "text").Str()
				if composer, ok := c.host.surface.(interface{ SetInput(text string) }); ok {
					composer.SetInput(draft)
				} else {
					c.report(c.member, errors.New("there is no composer without a terminal"))
				}
				return nil
			}),
			"copy": method(func(c call) any {
				clipboard, ok := c.host.surface.(interface{ Copy(text string) })
				if !ok {
					c.check(errors.New("there is no terminal to copy through"))
				}
				clipboard.Copy(c.arg(0, "text").Str())
				return nil
			}),
			"edit": method(func(c call) any {
				screen, draft := c.screen(), c.arg(0, "text").Str()
				return c.rt.Async(func(ctx context.Context) (any, error) {
					defer c.host.unasked.Pause()()
					return screen.Edit(ctx, draft)
				})
			}),
			"verbose": method(func(c call) any { return c.screen().Verbose(c.arg(0, "on").OptionalBool()) }),
			"mouse":   method(func(c call) any { return c.screen().Mouse(c.arg(0, "on").OptionalBool()) }),
			"rows": method(func(c call) any {
				_, rows := c.screen().Size()
				return rows
			}),
			"bindings": method(func(c call) any {
				if screen := c.host.screen(); screen != nil {
					return screen.Bindings()
				}
				return []ui.Binding{}
			}),
		},
	}
}

// screen returns the surface if it draws, or else nil.
func (h *Host) screen() ui.Screen {
	screen, _ := h.surface.(ui.Screen)
	return screen
}

// screen returns the screen, and throws if there is none.
func (c call) screen() ui.Screen {
	screen := c.host.screen()
	if screen == nil {
		c.check(errors.New("this needs the full-screen session; check g.hasUI first"))
	}
	return screen
}

func (h *Host) columns() int {
	if screen := h.screen(); screen != nil {
		columns, _ := screen.Size()
		return max(columns-1, 1)
	}
	if width, _, err := term.GetSize(os.Stdout.Fd()); err == nil && width > 0 && h.options.Mode != Print {
		return width
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	return 100
}

// truncateHead keeps the last limit characters, as JavaScript counts them, and splits none.
func truncateHead(s string, limit int) string {
	units := utf16.Encode([]rune(s))
	if len(units) <= limit || s == "" {
		return s
	}
	return "…" + strings.TrimPrefix(string(utf16.Decode(units[len(units)-max(limit, 0):])), "\ufffd")
}

func setTheme(c call) any {
	var colours map[text.Tone]string
	given := c.arg(0, "colours").Object()
	given.Decode(&colours)
	for tone, colour := range colours {
		c.named("the tone "+string(tone), c.rt.Value(string(tone))).ToneOr("")
		digits, hashed := strings.CutPrefix(colour, "#")
		if _, err := strconv.ParseUint(digits, 16, 24); err != nil || !hashed || len(digits) != 6 {
			given.Field(string(tone)).MustBe(`a colour such as "#67d4e8"`)
		}
	}
	return c.handle("restore", c.suite.widgets.themes.add(c.extension, colours))
}
