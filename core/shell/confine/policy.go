package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glrs/core/files"
	"glrs/core/shell/confine/keeper"
)

// A Policy says what a command may reach. It may read all that is not hidden.
// Paths are absolute, and where they nest, the innermost decides.
type Policy struct {
	// Write holds the folders that it may change. One whose path leads through
	// a link is left out, since an earlier command may have put the link there.
	Write []string `json:"write"`
	// ReadOnly holds folders inside those that are left out again.
	ReadOnly []string `json:"readOnly"`
	// Protect holds files and small folders that it must not change or make.
	// The name of a folder that may be missing ends in a slash.
	Protect []string `json:"protect"`
	// Hide holds what it may neither read nor change.
	Hide []string `json:"hide"`
	// Private holds shared folders of Write, such as /tmp. In the Full tier on Linux, it
	// sees in them only what the box's commands made, and the entries that hold a path of
	// Write, ReadOnly, Protect or Named.
	Private []string `json:"private"`
	Named   []string `json:"named"`
	// Background marks a command that may run for long. It is killed as soon as a protected path changes.
	Background bool `json:"background"`
	// Claim, if set, reports whether it was the user who changed protected paths
	// during the command. If not, the change is undone.
	Claim func(paths []string) bool `json:"-"`
}

// plan works out what the policy means on the disk as it is now.
func (p Policy) plan(temp string) keeper.Plan {
	real := resolver{}
	var plan keeper.Plan
	for _, path := range append(slices.Clip(p.Write), temp) {
		if path = filepath.Clean(path); real.target(path) == path {
			plan.Write = append(plan.Write, path)
		}
	}
	for _, path := range p.Private {
		if slices.Contains(plan.Write, path) {
			plan.Private = append(plan.Private, path)
		}
	}
	for _, path := range p.Named {
		plan.Named = append(plan.Named, filepath.Clean(path), real.target(path))
	}
	for _, path := range p.ReadOnly {
		plan.ReadOnly = append(plan.ReadOnly, real.target(path))
	}
	for _, path := range p.Hide {
		// A project may be kept inside a hidden folder.
		plan.Hide = append(plan.Hide, keeper.Around(real.target(path), plan.Write)...)
	}
	for _, path := range p.Protect {
		plan.Protect = append(plan.Protect, real.place(path), real.target(path))
	}
	for _, paths := range []*[]string{&plan.Write, &plan.ReadOnly, &plan.Hide, &plan.Protect} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	for _, path := range p.Protect {
		if place := real.place(path); strings.HasSuffix(path, "/") && plan.Writable(place) {
			plan.Reserve = append(plan.Reserve, place)
		}
	}
	return plan
}

// A resolver follows links, and looks at each path once.
type resolver map[string]string

// place returns where path itself is, even if it is a link.
func (r resolver) place(path string) string {
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(r.target(parent), filepath.Base(path))
	}
	return path
}

// target returns what path leads to.
func (r resolver) target(path string) string {
	target, known := r[path]
	if !known {
		target = r.place(path)
		if _, err := os.Readlink(target); err == nil {
			resolved, _ := files.Resolve(target) // A loop of links leads nowhere.
			target = cmp.Or(resolved, target)
		}
		r[path] = target
	}
	return target
}
