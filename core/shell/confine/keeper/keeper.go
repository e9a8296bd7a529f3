// Package keeper is the process that starts a conversation's confined shells.
//
// It is glrs's own binary, started under the name [Name] with a socket as
// descriptor 3. It first writes a [Reply] there to say whether it can work. For
// each command it then gets one byte with descriptors: a socket for that command
// alone, stdout, stderr and, if there is any input, stdin. Over that socket go a
// [Request], then any number of [Stop] values, and back comes one Reply. When
// descriptor 3 closes, the keeper kills all that it started and ends.
//
// The keeper takes over while packages are being initialised. This one imports
// little, so that its turn comes before that of the slow ones: keep it so.
package keeper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Name is the keeper's argv[0]. Its [Setup] follows, in JSON.
const Name = "glrs-keeper"

// A Setup holds for a keeper's whole life.
type Setup struct {
	// Namespaces says that it was started in namespaces of its own.
	Namespaces bool
	// Landlock is the version of that interface to use.
	Landlock int
	// Temp is the commands' own temporary folder, which the keeper removes.
	Temp string
}

// A Plan says what a command may reach. Its paths are absolute, and lead
// through no links. Where they nest, the innermost decides.
type Plan struct {
	Write []string
	// ReadOnly is never writable. Protect is so where the system can arrange it.
	ReadOnly, Protect []string
	// Reserve holds the folders of Protect that are made if they are missing.
	Reserve []string
	Hide    []string
	// Private holds the folders of Write in which, where the system can arrange it, a command
	// sees only what the keeper's commands made and the entries that hold a path of the plan.
	Private, Named []string
}

// Writable reports whether path lies where the plan lets a command make,
// remove or rename it, unless it is itself protected.
func (p *Plan) Writable(path string) bool {
	return innermost(p.Write, path) > max(innermost(p.ReadOnly, path), innermost(p.Protect, path), innermost(p.Hide, path))
}

// innermost returns the length of the longest of folders that holds path, or 0.
func innermost(folders []string, path string) (length int) {
	for _, folder := range folders {
		if Below(path, folder) {
			length = max(length, len(folder))
		}
	}
	return length
}

// Below reports whether path is inside folder, and not folder itself.
func Below(path, folder string) bool {
	return len(path) > len(folder) && strings.HasPrefix(path, folder) && (folder == "/" || path[len(folder)] == '/')
}

// Around returns the paths that make up tree, less those in except.
func Around(tree string, except []string) []string {
	if slices.Contains(except, tree) {
		return nil
	}
	if !slices.ContainsFunc(except, func(path string) bool { return Below(path, tree) }) {
		return []string{tree}
	}
	var paths []string
	entries, _ := os.ReadDir(tree)
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			paths = append(paths, Around(filepath.Join(tree, entry.Name()), except)...)
		}
	}
	return paths
}

// pins returns the writable folders above what is restricted. To rename one
// would take the restriction away from its path.
func (p *Plan) pins() []string {
	var pins []string
	for _, path := range slices.Concat(p.ReadOnly, p.Protect, p.Hide) {
		for dir := filepath.Dir(path); p.Writable(path) && p.Writable(dir); dir = filepath.Dir(dir) {
			pins = append(pins, dir)
		}
	}
	slices.Sort(pins)
	return slices.Compact(pins)
}

// A Request is a program to start.
type Request struct {
	Plan      Plan
	Path, Dir string
	Args, Env []string
}

// A Stop ends a command and what it started, by asking or by force.
type Stop struct{ Force bool }

// A Reply says how a command ended, or why it or the keeper could not start.
type Reply struct {
	Code int
	// Swept says that processes were left behind, and killed.
	Swept bool
	// Apart holds the paths in private folders that mean another file outside.
	Apart []string
	// Errno is why the program could not start. Problem is why it could not be confined.
	Errno   syscall.Errno
	Problem string
}
