package extapi

import (
	"context"
	"strings"

	"glrs/core"
)

func promptMembers() group {
	return group{
		"prompt": method(func(c call) any { c.suite.prompts.add(c.extension, contributionOf(c)); return nil }),
		"system": method(func(c call) any { c.suite.system.add(c.extension, contributionOf(c)); return nil }),
		"systemPrompt": inSession(func(c call) any {
			if running := c.host.system.Load(); running != nil {
				return *running
			}
			return core.Paragraphs(render(&c.suite.system)...)
		}),
	}
}

// A contribution is text for the model: fixed, or made afresh each turn.
type contribution struct {
	text string
	make *callback
}

func contributionOf(c call) contribution {
	given := c.arg(0, "text")
	if given.IsFunction() {
		f := c.function(given)
		return contribution{make: &f}
	}
	return contribution{text: given.Str()}
}

// render returns the contributions that have something to say. It is for the loop only.
func render(contributions *registry[contribution]) (texts []string) {
	for _, one := range contributions.all() {
		text := one.value.text
		if f := one.value.make; f != nil {
			if result, err := f.now(); err != nil {
				one.ext.report(f.member, err)
			} else if result.IsString() {
				text = result.Str()
			}
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (h *Host) systemPrompt(ctx context.Context) string {
	return core.Paragraphs(onLoop(ctx, h, func(s *suite) []string { return render(&s.system) })...)
}

// preamble is what g.prompt puts before the user's words.
func (h *Host) preamble(ctx context.Context) string {
	texts := onLoop(ctx, h, func(s *suite) []string { return render(&s.prompts) })
	if len(texts) == 0 {
		return ""
	}
	return "<extensions>\n" + strings.Join(texts, "\n") + "\n</extensions>"
}
