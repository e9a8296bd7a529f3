package snapshot

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"glrs/core/files"
)

// A Recording follows files from before they change. It is safe from any goroutine.
type Recording struct {
	// ID names the change set that Finish stores.
	ID    string
	store Store

	mu     sync.Mutex
	named  map[string]*version
	whole  *mirror // nil until KeepAll
	pauses []pause
	// meddled holds the paths that were seen to have changed in a pause.
	meddled  map[string]bool
	journal  journal
	released bool
	// replayed is set if it was cut short, and rebuilt from its journal.
	replayed bool
}

// A version is a state with its content.
type version struct {
	state
	content []byte
}

// A pause is a time in which changes are somebody else's. The latest may have no end yet.
type pause struct{ from, to time.Time }

// Begin opens a recording. It does no work yet.
func (s Store) Begin() *Recording {
	return s.recording(rand.Text())
}

func (s Store) recording(id string) *Recording {
	return &Recording{ID: id, store: s, named: map[string]*version{}, meddled: map[string]bool{}}
}

// Keep copies files, wherever they are and ignored or not, unless the recording has them already.
func (r *Recording) Keep(paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.resume()
	r.begin()
	for _, given := range paths {
		path, err := files.Resolve(files.Root(r.store.Root).Abs(given))
		if err != nil {
			continue // nor can anything write there
		}
		// Missing folders are kept too, since a write makes them.
		for path = filepath.ToSlash(path); r.keep(path).Kind == absent && look(parent(path)).Kind == absent; {
			path = parent(path)
		}
	}
}

func (r *Recording) keep(path string) state {
	now := version{state: look(path)}
	if before, known := r.before(path); !known || before.Lost == ignored {
		now.content = now.read(path)
		r.named[path] = &now
		r.note(memo{Path: path, State: now.state, Content: now.content})
	} else if r.paused(now.state) {
		r.meddled[path] = true
		r.note(memo{Meddled: path})
	}
	return now.state
}

// KeepAll copies the project, but for what git ignores. Only the first call does any work.
func (r *Recording) KeepAll(ctx context.Context) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.resume()
	if r.begin(); r.whole == nil && !r.released {
		if r.whole, err = r.store.mirror(ctx); err == nil {
			r.note(memo{Whole: r.whole})
		}
	}
	return err
}

// Pause marks what changes from now until the next Keep or KeepAll as somebody else's work.
func (r *Recording) Pause() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begin()
	r.mark(time.Now(), true)
	r.note(memo{Pause: true})
}

func (r *Recording) resume() {
	r.mark(time.Now(), false)
	r.note(memo{Resume: true})
}

// mark ends the pause, if there is one, and may start the next.
func (r *Recording) mark(at time.Time, pausing bool) {
	if n := len(r.pauses); n > 0 && r.pauses[n-1].to.IsZero() {
		r.pauses[n-1].to = at
	}
	if pausing {
		r.pauses = append(r.pauses, pause{from: at})
	}
}

// begin settles earlier recordings before this one lets anything change.
func (r *Recording) begin() {
	if r.released {
		return
	}
	if _, begun := underWay.LoadOrStore(r.ID, r); !begun {
		r.store.recover()
	}
}

// paused reports whether a file was last changed in a pause.
func (r *Recording) paused(s state) bool { return s.Kind != folder && r.inPause(s.Stamp) }

func (r *Recording) inPause(s stamp) bool {
	next, _ := slices.BinarySearchFunc(r.pauses, time.Unix(0, s.Changed), func(p pause, t time.Time) int { return p.from.Compare(t) })
	return next > 0 && (r.pauses[next-1].to.IsZero() || s.before(r.pauses[next-1].to))
}

// movedInPause is paused for a path that has no time of its own to tell by: one that came along
// with a folder and, where the last pause may have lasted for days, one that is gone.
func (r *Recording) movedInPause(path string, s state) bool {
	carried := s.Kind != absent && r.whole != nil && r.named[path] == nil && s.Stamp.before(r.whole.Taken)
	gone := s.Kind == absent && r.replayed
	root := filepath.ToSlash(r.store.Root)
	for dir := parent(path); (carried || gone) && dir != path; path, dir = dir, parent(dir) {
		if carried && dir == root {
			break
		}
		if above := look(dir); above.Kind != absent && (gone || r.inPause(above.Stamp)) {
			return r.inPause(above.Stamp)
		}
	}
	return false
}

// before gives the first state of a path. That is not known outside the
// project, nor inside a folder that the mirror did not enter.
func (r *Recording) before(path string) (_ state, known bool) {
	if v := r.named[path]; v != nil {
		return v.state, true
	} else if r.whole == nil {
		return state{}, false
	} else if c := r.whole.byPath[path]; c != nil {
		return c.State, true
	}
	for dir := parent(path); dir != path && !strings.HasSuffix(path, "/.git"); path, dir = dir, parent(dir) {
		if c := r.whole.byPath[dir]; c != nil || dir == filepath.ToSlash(r.store.Root) {
			return state{}, c == nil || c.State.Lost == "" || c.State.Kind != folder
		}
	}
	return state{}, false
}

// Finish stores what has changed since it was kept, as the change set ID. If it
// fails, the store tries again when it is next used.
func (r *Recording) Finish(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.released {
		return nil
	}
	defer r.release()
	suspects, err := r.suspects(ctx)
	if err != nil {
		return err
	}
	set, err := r.store.create(r.ID)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(suspects)) {
		before, known := r.before(path)
		after := version{state: suspects[path]}
		if !known {
			continue
		}
		if after.content = after.read(path); before.same(after.state) {
			continue
		}
		old := r.named[path]
		if old == nil {
			if old = (&version{state: before}); before.hasContent() {
				if old.content, err = r.whole.content(r.whole.byPath[path]); err != nil {
					old.Lost = unreadable
				}
			}
		}
		set.add(path, *old, after, r.meddled[path] || r.paused(after.state) || r.movedInPause(path, after.state))
	}
	defer r.store.prune(time.Now(), maxStoreBytes)
	if err = set.close(); err == nil {
		_ = r.journal.file.Close()
		_ = os.Remove(r.store.path(r.ID) + journalSuffix)
	}
	return err
}

// suspects gives the present state of each path that may have changed.
func (r *Recording) suspects(ctx context.Context) (map[string]state, error) {
	suspects, real := map[string]state{}, realFolders{}
	if r.whole != nil {
		var now mirror
		// If the project has outgrown the limit, what was kept is still compared.
		if err := now.survey(ctx, r.store); ctx.Err() != nil {
			return nil, err
		}
		now.index()
		for path, c := range now.byPath {
			if before, _ := r.before(path); before.Kind != absent && before.Lost == "" && c.State.Lost == ignored {
				suspects[path] = look(path)
			} else if r.whole.vouches(path, c.State) == nil && !slices.Contains(r.store.Exclude, filepath.FromSlash(path)) {
				suspects[path] = c.State
			}
		}
		for path := range r.whole.byPath {
			if now.byPath[path] == nil {
				suspects[path] = real.look(path)
			}
		}
	}
	for path := range r.named {
		suspects[path] = real.look(path)
	}
	return suspects, nil
}
