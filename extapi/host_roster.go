package extapi

import (
	"context"
	"fmt"
	"slices"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/text"
	"glrs/extapi/discover"
	"glrs/extapi/internal/arg"
)

// A State is what became of an extension that was found.
type State string

// The states.
const (
	Running   State = "loaded"
	Broken    State = "broken"
	Untrusted State = "untrusted"
	Shadowed  State = "shadowed"
	Disabled  State = "disabled"
)

// Found describes an extension, loaded or not.
type Found struct {
	Loaded
	// Source is "disk", "bundled" or "config".
	Source string `json:"source"`
	State  State  `json:"state"`
	// Problem says why it is broken. An earlier version may be running.
	Problem string `json:"problem,omitempty"`
	// Path is the entry file, and empty for a first-party extension.
	Path string `json:"-"`
}

func foundAs(s discover.Source, state State) Found {
	f := Found{Loaded: Loaded{Name: s.Name, Origin: s.Origin()}, Source: "disk", State: state, Path: s.Path}
	if s.FirstParty() {
		f.Source = "bundled"
	} else if s.Configured() {
		f.Source = "config"
	}
	return f
}

// Roster lists every extension that was found, in their order, and then the disabled ones.
func (h *Host) Roster() []Found {
	list := h.suite().roster()
	all, _ := discover.All(h.Places, h.Config())
	for _, src := range all {
		if !slices.ContainsFunc(list, func(f Found) bool { return f.Origin == src.Origin() }) {
			list = append(list, foundAs(src, Disabled))
		}
	}
	return list
}

func (s *suite) roster() (list []Found) {
	taken := map[string]bool{}
	for _, c := range s.candidates() {
		f := foundAs(c.Source, Running)
		if e := s.named(c.Name); e != nil && e.Origin() == c.Origin() {
			f.Loaded = e.loaded()
		}
		switch {
		case taken[c.Name]:
			f.State = Shadowed
		case c.untrusted():
			f.State = Untrusted
		case c.err() != nil:
			f.State, f.Problem = Broken, c.err().Error()
		}
		taken[c.Name] = taken[c.Name] || !c.untrusted()
		list = append(list, f)
	}
	return list
}

// Find returns the extension that has a name or a path. It runs none of it,
// and fails if it may not run or does not compile.
func (h *Host) Find(wanted string) (Found, error) {
	src, err := discover.Find(h.Places, h.Config(), wanted)
	if err != nil {
		return Found{}, &UsageError{err}
	}
	c := h.examine(src)
	if c.untrusted() {
		return Found{}, &UsageError{fmt.Errorf("%s is not trusted as it is now: read it, then run `glrs trust` or pass --trust", h.relative(src.Path))}
	}
	return foundAs(src, Running), c.err()
}

// CheckTools returns the faults in the JSON Schemas of an extension's tools,
// which a session finds only at a tool's first call.
func (h *Host) CheckTools(name string) (faults []error) {
	for _, t := range h.suite().tools.all() {
		if t.ext.Name != name || t.value.parse != nil {
			continue
		}
		if _, err := t.value.compiled(); err != nil {
			faults = append(faults, t.ext.blame("tool "+t.value.Name, err))
		}
	}
	return faults
}

// CallTool takes a call through the guards to its tool, outside any turn.
func (h *Host) CallTool(ctx context.Context, call model.Call) core.Result {
	return h.suite().call(ctx, call, func(string) {})
}

// A diagnosis is a row that an extension adds to `glrs doctor`.
type diagnosis struct {
	name  string
	check callback
}

// A Finding is what a check of g.diagnose came to.
type Finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Diagnose runs the extensions' checks.
func (h *Host) Diagnose(ctx context.Context) (findings []Finding) {
	for _, d := range h.suite().diagnoses.all() {
		finding := Finding{Name: d.value.name}
		err := d.value.check.patiently(ctx, func(result arg.Value) {
			finding.OK, finding.Detail = result.Field("ok").Truthy(), text.OneLine(result.Field("detail").Str())
		})
		if err != nil {
			finding.OK, finding.Detail = false, text.OneLine(err.Error())
		}
		findings = append(findings, finding)
	}
	return findings
}
