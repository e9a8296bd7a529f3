package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Scope chooses the files of a search. It never enters .git, and never
// follows a symbolic link that it meets on the way.
type Scope struct {
	// Path is the folder to search, by default the root.
	Path string `json:"path"`
	// Glob keeps the files whose path from that folder it matches or, after a
	// "!", does not match. One without a slash is matched against file names.
	Glob string `json:"glob"`
	// Dotfiles adds names that start with a dot, as does a Glob that spells one out.
	Dotfiles bool `json:"dotfiles"`
	// Ignored adds what git ignores.
	Ignored bool `json:"ignored"`
	// Exclude holds globs of files and folders to leave out, whatever else is
	// set. Each is absolute, starts with "~/" or is relative to the root. One
	// without a slash, or that starts with "**/", applies anywhere. After a "!",
	// a name is an exception to the globs before it.
	Exclude []string `json:"exclude"`
}

// Gaps counts the files and folders that a search had to leave out.
type Gaps struct {
	Excluded   int `json:"excluded"`
	Unreadable int `json:"unreadable"`
}

// List returns the files and symbolic links in scope, as slash-separated paths
// from its folder. Each folder's entries are in the order of their names.
func (r Root) List(ctx context.Context, scope Scope) ([]string, error) {
	w, err := r.newWalk(ctx, scope)
	if err != nil {
		return nil, err
	}
	return w.list(ctx)
}

// Top is the start of [Root.List] at a glance: the entries of the folder itself, with a slash after each folder.
func (r Root) Top(ctx context.Context, scope Scope) ([]string, error) {
	w, err := r.newWalk(ctx, scope)
	if err != nil {
		return nil, err
	}
	w.shallow = true
	return w.list(ctx)
}

var errExcluded = errors.New("it is excluded from searches")

// A walk is one pass over a scope.
type walk struct {
	Scope
	root Root
	// place is Path with its links resolved, in slashes. A folder's ends in one.
	place string
	// skipLinks leaves symbolic links out.
	skipLinks bool
	// shallow lists folders in place of entering them.
	shallow bool
	// survey, if set, has folders listed too.
	survey *survey

	glob    pattern
	negated bool
	// fixed is the folder that every match of glob is in.
	fixed   string
	exclude exclusions

	slots                chan struct{}
	running              sync.WaitGroup
	excluded, unreadable atomic.Int64
	// fault fails the whole walk.
	fault atomic.Pointer[error]
}

func (r Root) newWalk(ctx context.Context, scope Scope) (*walk, error) {
	w := &walk{Scope: scope, root: r, slots: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	w.Path = cmp.Or(w.Path, ".")
	var err error
	if w.exclude, err = r.exclusions(scope.Exclude); err != nil {
		return nil, err
	}
	glob, negated := strings.CutPrefix(scope.Glob, "!")
	if err := checkGlob(glob); err != nil {
		return nil, err
	}
	given := r.Abs(w.Path)
	place, err := r.locate(ctx, given)
	if err != nil {
		return nil, w.failed(err)
	}
	info, err := os.Stat(place)
	if err != nil {
		return nil, w.failed(err)
	}
	if w.exclude.cover(given) || w.exclude.cover(place) {
		return nil, w.failed(errExcluded)
	}
	w.place = filepath.ToSlash(place)
	if info.IsDir() {
		w.place = asFolder(place)
	}

	if strings.Contains(glob, "/") && !strings.HasPrefix(glob, "**/") {
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), asFolder(given))
		if filepath.IsAbs(glob) || strings.HasPrefix(glob, "../") {
			return nil, fmt.Errorf("the glob %q leads outside %s: give its folder as the path", scope.Glob, w.Path)
		}
		glob = "/" + glob
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	w.glob, w.negated = newPattern(glob), negated
	if !negated {
		w.Dotfiles = w.Dotfiles || strings.Contains("/"+glob, "/.")
		if !w.glob.nameOnly {
			plain := glob[:strings.IndexAny(glob+"*", `*?[{\`)]
			w.fixed = plain[:strings.LastIndexByte(plain, '/')+1]
		}
	}
	return w, nil
}

func asFolder(path string) string {
	return strings.TrimSuffix(filepath.ToSlash(path), "/") + "/"
}

func (w *walk) failed(err error) error {
	return fmt.Errorf("cannot search %s: %w", w.Path, cause(err))
}

func (w *walk) gaps() Gaps {
	return Gaps{Excluded: int(w.excluded.Load()), Unreadable: int(w.unreadable.Load())}
}

// A node is a file, or a folder with its entries.
type node struct {
	path    string
	entries *[]node
}

func (w *walk) list(ctx context.Context) ([]string, error) {
	if !strings.HasSuffix(w.place, "/") {
		return nil, w.failed(errors.New("it is not a directory"))
	}
	var rules *ignores
	if !w.Ignored {
		root, _ := Resolve(string(w.root))
		rules = inheritedIgnores(w.place, asFolder(root))
	}
	var top []node
	w.visit(ctx, w.place, rules, &top)
	w.running.Wait()
	if fault := w.fault.Load(); fault != nil {
		return nil, w.failed(*fault)
	}
	return flatten([]string{}, top), ctx.Err()
}

func flatten(paths []string, nodes []node) []string {
	for _, n := range nodes {
		if n.entries != nil {
			paths = flatten(paths, *n.entries)
		} else {
			paths = append(paths, n.path)
		}
	}
	return paths
}

// visit fills nodes with the entries of dir. It hands a subfolder to a new
// goroutine while there is a slot for one.
func (w *walk) visit(ctx context.Context, dir string, rules *ignores, nodes *[]node) {
	if ctx.Err() != nil {
		return
	}
	entries, err := readFolder(dir)
	if err != nil {
		w.unreadable.Add(1)
		w.survey.pass(dir)
	}
	w.survey.count(len(entries))
	if !w.Ignored {
		if holds(entries, ".git") {
			rules = repositoryIgnores(dir)
		}
		if holds(entries, ".gitignore") {
			rules = rules.with(dir, dir+".gitignore")
		}
		if err := rules.check(); err != nil {
			w.fault.Store(new(err))
			return
		}
	}
	*nodes = make([]node, 0, len(entries))
	for _, entry := range entries {
		path := dir + entry.Name()
		if !w.keeps(path, entry, rules) {
			continue
		}
		if entry.IsDir() && w.shallow {
			*nodes = append(*nodes, node{path: entry.Name() + "/"})
			continue
		}
		if !entry.IsDir() || w.survey != nil {
			*nodes = append(*nodes, node{path: path[len(w.place):]})
		}
		if !entry.IsDir() {
			continue
		}
		inside := new([]node)
		*nodes = append(*nodes, node{entries: inside})
		select {
		case w.slots <- struct{}{}:
			w.running.Go(func() {
				w.visit(ctx, path+"/", rules, inside)
				<-w.slots
			})
		default:
			w.visit(ctx, path+"/", rules, inside)
		}
	}
}

// readFolder is [os.ReadDir] for a resolved path.
func readFolder(dir string) ([]fs.DirEntry, error) {
	folder, err := openResolved(dir, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func holds(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	return found
}

func (w *walk) keeps(path string, entry fs.DirEntry, rules *ignores) bool {
	name, relative := entry.Name(), path[len(w.place)-1:]
	switch kind := entry.Type(); {
	case name[0] == '.' && (!w.Dotfiles || name == ".git"):
		return false
	case kind.IsDir():
		if !strings.HasPrefix(relative, w.fixed) && !strings.HasPrefix(w.fixed, relative+"/") ||
			w.negated && w.glob.match(relative, name) {
			return false
		}
	case !kind.IsRegular() && (kind != fs.ModeSymlink || w.skipLinks):
		return false
	case w.Glob != "" && w.glob.match(relative, name) == w.negated:
		return false
	}
	if rules.match(path, name, entry.IsDir()) {
		w.survey.pass(path)
		return false
	}
	if w.exclude.match(path, name) {
		w.excluded.Add(1)
		w.survey.pass(path)
		return false
	}
	return true
}

// inParallel calls work on one goroutine for each processor, and waits for them.
func inParallel(work func()) {
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(work)
	}
	workers.Wait()
}
