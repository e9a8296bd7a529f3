// Package watch tells when files change, however they are saved: in place, by a
// rename, through a symlink, or into a folder that was not there before.
//
//	w, err := watch.New()
//	defer w.Close()
//	for {
//		for again := true; again; again, err = w.Set(paths) {
//			look()
//		}
//		<-w.Changed
//	}
//
// All the watches of a process share one of the system's, and cost nothing while no file changes.
package watch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"glrs/core/files"
)

// settling is the quiet after which a save, often several writes and renames, counts as over.
const settling = 20 * time.Millisecond

// A Watch follows a set of paths. It is safe from any goroutine.
type Watch struct {
	// Changed receives once after each burst of changes.
	Changed <-chan struct{}

	timer *time.Timer
	// targets are the paths that matter, and whether the entries of each matter too.
	targets map[string]bool
}

var shared struct {
	sync.Mutex
	system  *fsnotify.Watcher
	watches []*Watch
}

// New returns a watch of no paths.
func New() (*Watch, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.system == nil {
		system, err := fsnotify.NewWatcher()
		if err != nil {
			return nil, err
		}
		shared.system = system
		go dispatch(system)
	}
	changed := make(chan struct{}, 1)
	w := &Watch{Changed: changed, timer: time.AfterFunc(time.Hour, func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})}
	w.timer.Stop()
	shared.watches = append(shared.watches, w)
	return w, nil
}

// Set replaces the paths. A folder stands for its entries too. Call it after
// each change: again reports that it now watches something that it did not, and
// so may have missed a change there.
func (w *Watch) Set(paths []string) (again bool, err error) {
	targets := map[string]bool{}
	for _, path := range paths {
		// The link itself may be replaced, and so may what it leads to.
		if parent, err := files.Resolve(filepath.Dir(path)); err == nil {
			aim(targets, filepath.Join(parent, filepath.Base(path)))
		}
		if real, err := files.Resolve(path); err == nil {
			aim(targets, real)
		}
	}
	shared.Lock()
	defer shared.Unlock()
	again = !maps.Equal(targets, w.targets)
	w.targets = targets
	added, err := arrange()
	return again || added, err
}

// aim adds a path or, if its folder is missing, the first missing folder on the way to it.
func aim(targets map[string]bool, path string) {
	for parent := filepath.Dir(path); parent != path && !isFolder(parent); parent = filepath.Dir(path) {
		path = parent
	}
	targets[path] = isFolder(path)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Close ends the watch.
func (w *Watch) Close() {
	shared.Lock()
	defer shared.Unlock()
	w.timer.Stop()
	shared.watches = slices.DeleteFunc(shared.watches, func(other *Watch) bool { return other == w })
	if len(shared.watches) > 0 {
		_, _ = arrange()
		return
	}
	_ = shared.system.Close()
	shared.system = nil
}

// arrange has the system watch just the folders that hold targets. Files are
// never watched themselves, since a save by rename would end that.
func arrange() (added bool, err error) {
	folders := map[string]bool{}
	for _, w := range shared.watches {
		for path, entries := range w.targets {
			if folders[filepath.Dir(path)] = true; entries {
				folders[path] = true
			}
		}
	}
	before := map[string]bool{}
	for _, folder := range shared.system.WatchList() {
		if before[folder] = true; !folders[folder] {
			_ = shared.system.Remove(folder)
		}
	}
	for folder := range folders {
		// One that is watched is added too: another folder may have taken its name.
		failed := shared.system.Add(folder)
		added = added || failed == nil && !before[folder]
		if failed != nil && !errors.Is(failed, fs.ErrNotExist) && !errors.Is(failed, fs.ErrPermission) {
			err = &fs.PathError{Op: "watch", Path: folder, Err: failed}
		}
	}
	return added, err
}

func dispatch(system *fsnotify.Watcher) {
	for {
		var event fsnotify.Event
		var open, lost bool
		select {
		case event, open = <-system.Events:
		case _, open = <-system.Errors:
			lost = true
		}
		if !open {
			return
		}
		shared.Lock()
		for _, w := range shared.watches {
			if _, named := w.targets[event.Name]; lost || named || w.targets[filepath.Dir(event.Name)] {
				w.timer.Reset(settling)
			}
		}
		shared.Unlock()
	}
}
