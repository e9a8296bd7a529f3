package snapshot

import (
	"bufio"
	"context"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const journalSuffix = ".journal"

// A journal holds on disk what a recording knows, so that one which is never finished, as
// when its process is killed, can be finished later.
type journal struct {
	file    *os.File
	encoder *gob.Encoder
	broken  bool
}

// A memo is one thing that a recording learnt, at a time.
type memo struct {
	At time.Time
	// Store is in the first.
	Store   *Store
	Whole   *mirror
	Path    string
	State   state
	Content []byte
	Meddled string
	// Pause or Resume is set if that is all that happened.
	Pause, Resume bool
}

// underWay has this process's unfinished recordings, by id. No other process has any of the same owner.
var underWay sync.Map

// note adds to the journal. Without one, a recording still works for as long as it runs.
func (r *Recording) note(m memo) {
	j, path := &r.journal, r.store.path(r.ID)+journalSuffix
	if j.file == nil && !j.broken {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		var err error
		j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		j.encoder, j.broken, m.Store = gob.NewEncoder(j.file), err != nil, &r.store
	}
	m.At = time.Now()
	if j.broken = j.broken || j.encoder.Encode(m) != nil; j.broken && !m.Pause && !m.Resume {
		_ = os.Remove(path) // it would pass for the whole account
	}
}

// release frees all that the recording holds. Its journal stays.
func (r *Recording) release() {
	if r.whole != nil {
		_ = r.whole.close() // without its index the next copy is slower, and as right
	}
	_ = r.journal.file.Close()
	r.whole, r.journal, r.released = nil, journal{broken: true}, true
	clear(r.named)
	underWay.Delete(r.ID)
}

// Abandon ends a recording that nobody will finish. The store does that when it is next used.
func Abandon(id string) {
	if found, ok := underWay.Load(id); ok {
		r := found.(*Recording)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.release()
	}
}

var recovering sync.Mutex

// recover finishes the recordings that were cut short. One that fails is tried again next time.
func (s Store) recover() {
	recovering.Lock()
	defer recovering.Unlock()
	listed, _ := os.ReadDir(s.path(""))
	for _, item := range listed {
		id, isJournal := strings.CutSuffix(item.Name(), journalSuffix)
		if _, running := underWay.Load(id); !isJournal || running {
			continue
		}
		if r := s.replay(id); r != nil {
			_ = os.Remove(s.path(id)) // in case it was cut short while it was being stored
			_ = r.Finish(context.Background())
		}
	}
}

// replay rebuilds a recording. What changed after its last memo may be anybody's work.
func (s Store) replay(id string) *Recording {
	f, err := os.Open(s.path(id) + journalSuffix)
	if err != nil {
		return nil
	}
	defer f.Close()
	r, last := s.recording(id), time.Time{}
	r.journal.broken, r.replayed = true, true
	for decoder := gob.NewDecoder(bufio.NewReader(f)); ; {
		var m memo
		if decoder.Decode(&m) != nil {
			break
		}
		if last = m.At; m.Store != nil {
			r.store.Root, r.store.Exclude = m.Store.Root, slices.Concat(s.Exclude, m.Store.Exclude)
		}
		switch {
		case m.Pause || m.Resume:
			r.mark(m.At, m.Pause)
		case m.Whole != nil:
			r.whole = m.Whole
			r.whole.reopen(r.store)
		case m.Meddled != "":
			r.meddled[m.Meddled] = true
		default:
			r.named[m.Path] = &version{m.State, m.Content}
		}
	}
	if last.IsZero() {
		return nil
	}
	r.mark(last, true)
	return r
}

// reopen readies a mirror that was read from a journal. If its pack is gone, no content can be read.
func (m *mirror) reopen(s Store) {
	m.pack, _ = os.Open(filepath.Join(s.mirrorDir(), m.Pack))
	m.saved = make(chan error)
	close(m.saved)
	m.index()
}
