package extapi

import (
	"encoding/json"
	"slices"
	"sync/atomic"

	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

// lastGeneration numbers the states of renderers across reloads.
var lastGeneration atomic.Int64

// renderers draw the transcript their own way.
type renderers struct {
	markdown, messages registry[callback]
	entries            names[entryRenderer]

	// As of the last call to generation:
	registered []any
	number     int
}

type entryRenderer struct {
	custom string
	render callback
}

func (r entryRenderer) key() string { return r.custom }

func rendererMembers() group {
	return group{
		"markdown":        adds(func(s *suite) *registry[callback] { return &s.renderers.markdown }),
		"messageRenderer": adds(func(s *suite) *registry[callback] { return &s.renderers.messages }),
		"entryRenderer": method(func(c call) any {
			c.suite.renderers.entries.claim(c, entryRenderer{c.arg(0, "type").Str(), c.function(c.arg(1, "renderer"))})
			return nil
		}),
	}
}

// generation returns a number that changes when a renderer or a tool comes or goes. It is for the loop only.
func (s *suite) generation() int {
	r := &s.renderers
	now := slices.Concat(r.markdown.identities(), r.messages.identities(), r.entries.identities(), s.tools.identities())
	if !slices.Equal(now, r.registered) || r.number == 0 {
		r.registered, r.number = now, int(lastGeneration.Add(1))
	}
	return r.number
}

func (s *suite) render(item ui.Drawable) (d ui.Drawing) {
	e := item.Entry
	if e != nil {
		d.Lines = firstLines(s.renderers.messages.all(), recordOf(item))
	}
	switch {
	case d.Lines != nil:
	case e == nil || e.Type == session.Tool:
		return s.renderCall(item)
	case e.Type == session.Custom:
		if r := s.renderers.entries.find(e.Custom); r != nil {
			r.value.render.draw(func(result arg.Value) { d.Lines = result.Lines() }, e.Data)
		}
	case e.Type == session.Assistant && !item.Reasoning:
		source := e.Text
		for _, transform := range s.renderers.markdown.all() {
			transform.value.draw(func(result arg.Value) { source, d.Markdown = result.Str(), &source }, source)
		}
	}
	return d
}

// renderCall asks a tool to draw its result or, failing that, its call.
func (s *suite) renderCall(item ui.Drawable) (d ui.Drawing) {
	t := s.tools.find(item.Tool)
	if t == nil {
		return d
	}
	lines := func(name string, args ...any) (drawn []text.Line) {
		if render := t.value.spec.Field(name); render.IsFunction() {
			f := t.ext.function(render)
			f.member = name + " of " + item.Tool
			err := f.try(func(result arg.Value) { drawn = result.Lines() }, args...)
			// Until a call has succeeded its input may be invalid, which is no fault of the renderer.
			if err != nil && item.Entry != nil && !item.Entry.Failed {
				t.ext.report(f.member, err)
			}
		}
		return drawn
	}
	input := t.value.withDefaults(item.Input)
	if e := item.Entry; e != nil {
		d.Call = lines("renderResult", e.Text, !e.Failed, fields{"input": input, "data": e.Data})
	}
	if d.Result = len(d.Call) > 0; !d.Result {
		d.Call = lines("renderCall", input)
	}
	return d
}

// withDefaults returns an input as zod gives it to execute. One that does not fit, or
// whose schema is async, stays as the model sent it.
func (t *tool) withDefaults(sent json.RawMessage) (input any) {
	input = sent
	if parse := t.spec.Field("input").Field("parse"); t.parse != nil && parse.IsFunction() {
		_ = t.execute.ext.function(parse).try(func(parsed arg.Value) { input = parsed.Value }, sent)
	}
	return input
}

// recordOf returns the item as a messageRenderer gets it.
func recordOf(item ui.Drawable) fields {
	e := item.Entry
	switch {
	case item.Reasoning:
		return fields{"type": "reasoning", "text": e.Reasoning, "elapsedMs": e.ThoughtMs, "variant": e.Variant}
	case e.Type == session.User && e.Label != "":
		return fields{"type": session.Notice, "text": e.Label}
	case e.Type == session.User:
		return fields{"type": e.Type, "text": e.Shown(), "steer": e.Steer}
	case e.Type == session.Tool:
		return fields{
			"type": e.Type, "name": e.Tool, "detail": ui.Detail(item.Input), "elapsedMs": e.ElapsedMs,
			"ok": !e.Failed, "input": item.Input, "result": e.Text,
		}
	case e.Type == session.Custom:
		return fields{"type": e.Type, "custom": e.Custom, "data": e.Data}
	case e.Type == session.Compacted:
		return fields{"type": e.Type, "summary": e.Text, "dropped": e.Dropped}
	case e.Type == session.Cleared:
		return fields{"type": e.Type, "reason": e.Text}
	}
	return fields{"type": e.Type, "text": e.Text}
}
