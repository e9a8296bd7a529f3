package extapi

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

func commandMembers() group {
	return group{"command": method(func(c call) any {
		spec := c.arg(1, "spec")
		command := Command{entry: entryOf(c, "/"), DuringTurn: !spec.Field("duringTurn").IsFalse(), Origin: spec.Field("origin").StrOr(c.Origin())}
		if picker := spec.Field("picker"); !picker.Missing() {
			command.picker = new(c.function(picker))
		}
		c.suite.commands.claim(c, command)
		return nil
	})}
}

// A Command is a slash command.
type Command struct {
	entry
	// DuringTurn says that it may run while the agent works.
	DuringTurn bool
	// Origin is the file or the first-party extension that it comes from.
	Origin string
	picker *callback
}

// Commands lists the slash commands.
func (h *Host) Commands() []Command {
	if s := h.present(); s != nil {
		return s.commands.winners()
	}
	return nil
}

// Pickers asks the commands that have one for theirs.
func (h *Host) Pickers(ctx context.Context) (pickers []ui.Picker) {
	for _, command := range h.Commands() {
		if command.picker == nil {
			continue
		}
		picker := ui.Picker{Command: command.Name}
		if err := command.picker.patiently(ctx, func(result arg.Value) { result.Decode(&picker) }); err != nil {
			command.picker.ext.report("the picker of /"+command.Name, err)
		} else if len(picker.Choices) > 0 {
			pickers = append(pickers, picker)
		}
	}
	return pickers
}

// An entry is something with a name that the user can type.
type entry struct {
	Name        string
	Description string
	// Extension is the name of the one that registered it.
	Extension string
	run       callback
}

func (e entry) key() string { return e.Name }

// entryOf reads a (name, spec) pair. Names are typed in any case, with prefix before them.
func entryOf(c call, prefix string) entry {
	name, spec := c.arg(0, "name"), c.arg(1, "spec").Object()
	e := entry{
		Name:        strings.ToLower(strings.TrimPrefix(name.Str(), prefix)),
		Description: text.Flat(spec.Field("description").StrOr("")),
		Extension:   c.Name,
		run:         c.function(spec.Field("run")),
	}
	untypable := func(r rune) bool { return r == '/' || r == '=' || unicode.IsSpace(r) || unicode.IsControl(r) }
	if e.Name == "" || e.Name[0] == '-' || strings.ContainsFunc(e.Name, untypable) {
		name.MustBe(fmt.Sprintf("one word, with no / or = (it is %q)", name.Str()))
	}
	return e
}
