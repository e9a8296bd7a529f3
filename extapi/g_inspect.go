package extapi

import (
	"cmp"
	"fmt"
	"strings"
)

// inspectMembers tell what is loaded.
func inspectMembers() group {
	return group{"inspect": method(inspect), "skill": method(registerSkill)}
}

// A skill is a set of instructions that an extension makes known. Offering it
// to the model and the user is left to an extension too.
type skill struct {
	Name           string            `json:"name"`
	Command        string            `json:"command"`
	Description    string            `json:"description"`
	Location       string            `json:"location"`
	Body           string            `json:"body,omitempty"`
	ModelInvocable bool              `json:"modelInvocable"`
	Compatibility  string            `json:"compatibility"`
	License        string            `json:"license"`
	Metadata       map[string]string `json:"metadata"`
	AllowedTools   []string          `json:"allowedTools"`
}

func (s skill) key() string { return s.Name }

func registerSkill(c call) any {
	spec := c.arg(0, "skill").Object()
	s := skill{ModelInvocable: true, Metadata: map[string]string{}, AllowedTools: []string{}}
	spec.Decode(&s)
	s.Name, s.Description = spec.Field("name").Str(), spec.Field("description").Str()
	s.Command = cmp.Or(s.Command, "skill:"+s.Name)
	return c.handle("dispose", c.suite.skills.claim(c, s))
}

// inspect lists only what can be used in this kind of run.
func inspect(c call) any {
	s, lists := c.suite, map[string][]any{"commands": {}, "skills": {}, "extensions": {}, "skipped": {}, "keys": {}, "flags": {}}
	add := func(list string, item any) { lists[list] = append(lists[list], item) }
	if c.host.options.Mode == CLI {
		return lists
	}
	for _, e := range s.all() {
		add("extensions", e.loaded())
	}
	for _, found := range s.roster() {
		if found.State != Running {
			add("skipped", found)
		}
	}
	for _, skill := range s.skills.winners() {
		add("skills", skill)
	}
	for _, flag := range s.flags.winners() {
		add("flags", fields{"name": flag.Name, "description": flag.Description})
	}
	if c.host.options.Mode == Interactive {
		for _, command := range s.commands.winners() {
			add("commands", fields{"name": command.Name, "description": command.Description, "origin": command.Origin})
		}
		for _, key := range s.widgets.keys.winners() {
			add("keys", key)
		}
	}
	return lists
}

// Loaded describes an extension that is in force.
type Loaded struct {
	Name   string `json:"name"`
	Origin string `json:"origin"`
	// Contributed sums up in a line what it has registered.
	Contributed string  `json:"contributed"`
	LoadMs      float64 `json:"loadMs"`
}

// Extensions lists the extensions in force, in their order.
func (h *Host) Extensions() (list []Loaded) {
	for _, e := range h.suite().all() {
		list = append(list, e.loaded())
	}
	return list
}

func (e *extension) loaded() Loaded {
	var parts, shadowed []string
	s := e.suite
	for _, kind := range []struct {
		label string
		held
	}{
		{"tools", s.tools.heldBy(e, "")},
		{"commands", s.commands.heldBy(e, "/")},
		{"subcommands", s.subcommands.heldBy(e, "")},
		{"flags", s.flags.heldBy(e, "--")},
		{"keys", s.widgets.keys.heldBy(e, "")},
		{"providers", s.providers.heldBy(e, "")},
		{"skills", s.skills.heldBy(e, "")},
	} {
		if len(kind.won) > 0 {
			parts = append(parts, kind.label+": "+strings.Join(kind.won, ", "))
		}
		shadowed = append(shadowed, kind.lost...)
	}
	if len(shadowed) > 0 {
		parts = append(parts, "shadowed: "+strings.Join(shadowed, ", "))
	}
	tally := func(n int, what string) {
		if n == 1 {
			parts = append(parts, "1 "+what)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, what))
		}
	}
	hooks := s.listeners.count(e)
	for ev := range s.handlers {
		hooks += s.handlers[ev].count(e)
	}
	tally(hooks, "hook")
	tally(s.guards.count(e), "guard")
	tally(s.filters.count(e), "filter")
	tally(s.prompts.count(e)+s.system.count(e), "prompt")
	return Loaded{e.Name, e.Origin(), strings.Join(parts, " · "), float64(e.took.Microseconds()) / 1000}
}
