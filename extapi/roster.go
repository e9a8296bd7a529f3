package extapi

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	builtin "glrs/builtin-extensions"
	"glrs/core"
	"glrs/core/files"
	"glrs/core/model"
)

// Declarations are the types of the API, for editors and for the model.
//
//go:embed *.d.ts
var Declarations embed.FS

// rosterMembers reach the extensions that were found, whether they run or not.
func rosterMembers() group {
	return group{
		"folders": method(foldersBeside),
		"diagnose": method(func(c call) any {
			c.suite.diagnoses.add(c.extension, diagnosis{oneLine(c.arg(0, "name").str()), c.arg(1, "check").function()})
			return nil
		}),
	}
}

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

func (s source) found(state State) Found {
	f := Found{Loaded: Loaded{Name: s.name, Origin: s.origin()}, Source: "disk", State: state, Path: s.path}
	if s.firstParty() {
		f.Source = "bundled"
	} else if strings.HasPrefix(s.rank, configuredRank) {
		f.Source = "config"
	}
	return f
}

// Roster lists every extension that was found, in their order, and then the disabled ones.
func (h *Host) Roster() []Found {
	list := h.suite().roster()
	all, _ := discoverAll(h.Places, h.Config())
	for _, src := range all {
		if !slices.ContainsFunc(list, func(f Found) bool { return f.Origin == src.origin() }) {
			list = append(list, src.found(Disabled))
		}
	}
	return list
}

func (s *suite) roster() (list []Found) {
	taken := map[string]bool{}
	for _, c := range s.candidates() {
		f := c.found(Running)
		if e := s.named(c.name); e != nil && e.origin() == c.origin() {
			f.Loaded = e.loaded()
		}
		switch {
		case taken[c.name]:
			f.State = Shadowed
		case c.untrusted():
			f.State = Untrusted
		case c.err() != nil:
			f.State, f.Problem = Broken, c.err().Error()
		}
		taken[c.name] = taken[c.name] || !c.untrusted()
		list = append(list, f)
	}
	return list
}

// Find returns the extension that has a name or a path. It runs none of it,
// and fails if it may not run or does not compile.
func (h *Host) Find(wanted string) (Found, error) {
	src, err := h.source(wanted)
	if err != nil {
		return Found{}, err
	}
	c := h.examine(src)
	if c.untrusted() {
		return Found{}, &UsageError{fmt.Errorf("%s is not trusted as it is now: read it, then run `glrs trust` or pass --trust", h.relative(src.path))}
	}
	return src.found(Running), c.err()
}

// CheckTools returns the faults in the JSON Schemas of an extension's tools,
// which a session finds only at a tool's first call.
func (h *Host) CheckTools(name string) (faults []error) {
	for _, t := range h.suite().tools.all() {
		if t.ext.name != name || t.value.parse != nil {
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
		err := d.value.check.patiently(ctx, func(result arg) {
			finding.OK, finding.Detail = result.field("ok").truthy(), oneLine(result.field("detail").str())
		})
		if err != nil {
			finding.OK, finding.Detail = false, oneLine(err.Error())
		}
		findings = append(findings, finding)
	}
	return findings
}

// foldersBeside is g.folders.
func foldersBeside(c call) any {
	name := c.arg(0, "name").str()
	if !filepath.IsLocal(name) || name == "." {
		c.arg(0, "name").mustBe(`the name of a folder, such as "skills"`)
	}
	list, taken := []fields{}, map[string]bool{}
	for _, one := range c.suite.candidates() {
		if taken[one.name] {
			continue
		}
		taken[one.name] = !one.project || !one.untrusted()
		dir := filepath.Join(filepath.Dir(one.path), name)
		if one.firstParty() {
			// A cache that cannot be written is not worth a warning at each start: `glrs doctor` tells of it.
			dir, _ = c.host.layOut(path.Join(one.name, filepath.ToSlash(name)))
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !taken[dir] {
			taken[dir] = true
			list = append(list, fields{"extension": one.name, "dir": dir})
		}
	}
	return list
}

// layOut copies a folder of the first-party extensions into the cache, and
// returns where it is. The API's declarations lie beside the extensions there.
func (h *Host) layOut(folder string) (dir string, err error) {
	root := filepath.Join(h.Places.Cache, "first-party")
	if err = Mirror(builtin.Sources, folder, root); err == nil {
		err = Mirror(Declarations, ".", root)
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(root, filepath.FromSlash(folder)), nil
}

// Mirror gives each file under a folder of from the same path and content under dir.
func Mirror(from fs.FS, folder, dir string) error {
	return fs.WalkDir(from, folder, func(name string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		to := filepath.Join(dir, filepath.FromSlash(name))
		if there, _ := os.ReadFile(to); err != nil || bytes.Equal(there, content) {
			return err
		}
		return files.Write(to, content, 0o644)
	})
}
