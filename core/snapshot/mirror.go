package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"glrs/core/files"
)

// A mirror is a copy of the project at one moment. Contents lie end to end in a
// pack that only grows, so a mirror stays whole while later ones are made, by
// any process, and each costs only the files whose stamps have changed.
type mirror struct {
	Pack   string
	Taken  time.Time
	Copies []copied

	pack   *os.File
	byPath map[string]*copied
	// saved gives the outcome of writing the index, which no command need wait for.
	saved chan error
}

// A copied is a path, its state and where its content is in the pack.
type copied struct {
	Path           string
	State          state
	Offset, Length int64
}

// Prepare makes the project's first mirror, so that the next KeepAll has little to do. If there
// is one already, most of what is left is the survey, which KeepAll would have to repeat.
func (s Store) Prepare(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(s.mirrorDir(), "index")); err == nil {
		return nil
	}
	m, err := s.mirror(ctx)
	if err != nil {
		return err
	}
	return m.close()
}

func (m *mirror) close() error { return errors.Join(<-m.saved, m.pack.Close()) }

func (s Store) mirrorDir() string { return filepath.Join(s.Dir, "project-"+hash([]byte(s.Root))) }

func (s Store) mirror(ctx context.Context) (*mirror, error) {
	dir := s.mirrorDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	m, differs, err := s.copyInto(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	m.saved = make(chan error, 1)
	go func() {
		defer close(m.saved)
		var err error
		if differs {
			err = m.save(dir)
		}
		for _, name := range []string{"index", "lock", m.Pack} {
			_ = os.Chtimes(filepath.Join(dir, name), m.Taken, m.Taken) // pruning goes by last use
		}
		m.saved <- errors.Join(err, lock.Close())
	}()
	m.index()
	return m, nil
}

// copyInto makes a mirror from the one in dir, and reports whether it had to read any file.
func (s Store) copyInto(ctx context.Context, dir string) (m *mirror, differs bool, err error) {
	last := make(chan *mirror, 1)
	go func() { last <- lastMirror(dir) }()
	m = &mirror{Taken: time.Now()}
	err = m.survey(ctx, s)
	old := <-last
	if err != nil {
		return nil, false, err
	}
	m.Pack = old.Pack
	if m.pack, err = os.OpenFile(filepath.Join(dir, m.Pack), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, false, err
	}
	if differs, err = m.fill(ctx, old); err != nil {
		return nil, false, errors.Join(err, m.pack.Close())
	}
	return m, differs, nil
}

// lastMirror reads the mirror in dir. One that is damaged, or mostly old
// versions, gives way to an empty one.
func lastMirror(dir string) *mirror {
	var m mirror
	data, err := os.ReadFile(filepath.Join(dir, "index"))
	sum, data, _ := bytes.Cut(data, []byte("\n"))
	if err == nil && string(sum) == hash(data) && gob.NewDecoder(bytes.NewReader(data)).Decode(&m) == nil {
		var live, end int64
		for _, c := range m.Copies {
			live, end = live+c.Length, max(end, c.Offset+c.Length)
		}
		if pack, err := os.Stat(filepath.Join(dir, m.Pack)); err == nil && pack.Size() >= end && pack.Size() <= 2*live+maxFileBytes {
			m.index()
			return &m
		}
	}
	packs, _ := os.ReadDir(dir)
	for _, pack := range packs {
		if pack.Name() != "lock" {
			_ = os.Remove(filepath.Join(dir, pack.Name()))
		}
	}
	return &mirror{Pack: rand.Text()}
}

func (m *mirror) index() {
	m.byPath = make(map[string]*copied, len(m.Copies))
	for i := range m.Copies {
		m.byPath[m.Copies[i].Path] = &m.Copies[i]
	}
}

// survey lists the project as it is now, and reads no file.
func (m *mirror) survey(ctx context.Context, s Store) error {
	paths, passed, err := files.Root(s.Root).Tree(ctx, s.Exclude, maxFiles)
	if errors.Is(err, files.ErrTooMany) {
		return fmt.Errorf("it has more than %d files", maxFiles)
	} else if err != nil {
		return err
	}
	// The stamp of git's own record tells of commits and checkouts.
	listed := len(paths)
	paths = append(append(paths, passed...), filepath.ToSlash(filepath.Join(s.Root, ".git/logs/HEAD")))
	m.Copies = make([]copied, len(paths))
	return each(ctx, len(paths), func(i int) error {
		m.Copies[i] = copied{Path: paths[i], State: look(paths[i])}
		if state := &m.Copies[i].State; i >= listed && state.Kind != absent {
			state.Lost = ignored
		}
		return nil
	})
}

// vouches returns the copy of a path if its stamp shows that it is still right.
// A file that changed just before it was copied can change again under the same stamp.
func (m *mirror) vouches(path string, now state) *copied {
	c := m.byPath[path]
	if c == nil || !c.State.hasContent() || c.State.Kind != now.Kind || c.State.Stamp != now.Stamp || !now.Stamp.before(m.Taken) {
		return nil
	}
	return c
}

// fill finds the contents in the old mirror, or adds them to the pack. It
// reports whether it had to read any.
func (m *mirror) fill(ctx context.Context, old *mirror) (differs bool, err error) {
	var due []*copied
	var size int64
	for i := range m.Copies {
		if c := &m.Copies[i]; c.State.hasContent() {
			if size += c.State.Stamp.Size; size > maxBytes {
				return false, fmt.Errorf("its files take more than %d GiB", maxBytes>>30)
			} else if known := old.vouches(c.Path, c.State); known != nil {
				*c = *known
			} else {
				due = append(due, c)
			}
		}
	}
	start, err := m.pack.Seek(0, io.SeekEnd)
	if err != nil || len(due) == 0 {
		return false, err
	}
	var mu sync.Mutex
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	out, end := bufio.NewWriterSize(m.pack, 256<<10), start
	err = each(ctx, len(due), func(i int) error {
		c, buffer := due[i], buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		content := c.State.readInto(buffer, c.Path)
		if known := old.byPath[c.Path]; known != nil && known.State.Hash == c.State.Hash {
			c.Offset, c.Length = known.Offset, known.Length
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		c.Offset, c.Length = end, int64(len(content))
		end += c.Length
		_, err := out.Write(content)
		return err
	})
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		_ = m.pack.Truncate(start)
	}
	return true, err
}

// save writes the index under its hash, once all that it points at would outlast a power cut.
func (m *mirror) save(dir string) error {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(m), m.pack.Sync()); err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, "index"), append([]byte(hash(data.Bytes())+"\n"), data.Bytes()...), 0o600)
}

func (m *mirror) content(c *copied) ([]byte, error) {
	content := make([]byte, c.Length)
	_, err := m.pack.ReadAt(content, c.Offset)
	return content, err
}
