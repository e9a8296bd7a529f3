package extapi

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	goruntime "runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"glrs/runtime"
)

var (
	errUntrusted  = errors.New("it is not trusted")
	errWasStopped = errors.New("it was stopped, as it did not yield")
)

// A candidate is a source as it was at one reading.
type candidate struct {
	source
	// read compiles it the first time. The fields down to stamps are set when it has returned.
	read   func()
	module *runtime.Module
	// version tells this reading from one of other content.
	version string
	stamps  stamps

	fault atomic.Pointer[error]
	// survives is set if a reload is to leave it running.
	survives atomic.Bool
	// told is set once the user has heard of its fault.
	told atomic.Bool
	// reported has the faults that it showed while running, in this runtime or a stopped one.
	reported sync.Map
}

// err returns why the candidate cannot run, as far as that is known.
func (c *candidate) err() error {
	c.read()
	if fault := c.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

func (c *candidate) fail(err error) { c.fault.Store(&err) }

func (c *candidate) untrusted() bool { return errors.Is(c.err(), errUntrusted) }

// examine makes a candidate of a source. Reading runs none of it, and nothing of a
// project's is even parsed unless some version of it has been trusted.
func (h *Host) examine(src source) *candidate {
	c := &candidate{source: src}
	c.read = sync.OnceFunc(func() {
		begun, inputs := time.Now(), []string{src.path}
		var err error
		if src.project && !h.trust.Knows(src.path) {
			content, _ := os.ReadFile(src.path)
			c.version, err = fmt.Sprintf("%x", sha256.Sum256(content)), errUntrusted
		} else if c.module, err = src.compile(h.compiler); err != nil {
			c.version = err.Error()
			if failure, ok := errors.AsType[*runtime.Error](err); ok {
				inputs = append(inputs, failure.Inputs...)
			}
		} else {
			c.version, inputs = c.module.Digest, append(inputs, c.module.Inputs...)
			if src.project && !h.trust.Trusts(src.path, c.module.Digest) {
				err = errUntrusted
			}
		}
		if err != nil {
			c.fail(err)
		}
		if !src.firstParty() {
			c.stamps = stamp(inputs, begun)
		}
	})
	return c
}

// readAhead reads the candidates in order, in the background. A goroutine for each
// would have to grow a stack as deep as the compiler's, and all would end together.
func readAhead(found []*candidate) {
	queue := make(chan *candidate, len(found))
	for _, c := range found {
		queue <- c
	}
	close(queue)
	for range goruntime.GOMAXPROCS(0) {
		go func() {
			for c := range queue {
				c.read()
			}
		}()
	}
}

// survey returns the candidates as the disk has them now. Those of known that
// have not changed come back themselves, with what was learnt of them.
func (h *Host) survey(known []*candidate) (found []*candidate, problems []error) {
	sources, problems := h.sources()
	for _, src := range sources {
		at := slices.IndexFunc(known, func(c *candidate) bool { return c.source == src })
		if at < 0 {
			found = append(found, h.examine(src))
			continue
		}
		c := known[at]
		if c.read(); c.stamps.stale() {
			again := h.examine(src)
			if again.read(); again.version == c.version {
				c.stamps = again.stamps
			} else {
				c = again
			}
		}
		found = append(found, c)
	}
	readAhead(found)
	return found, problems
}

// surveySettled is survey, once the saves that are under way have ended.
func (h *Host) surveySettled(known []*candidate) (found []*candidate) {
	torn := func(c *candidate) bool { c.read(); return c.stamps.torn }
	for deadline := time.Now().Add(emptying); ; time.Sleep(writing) {
		if found, _ = h.survey(known); !slices.ContainsFunc(found, torn) || time.Now().After(deadline) {
			return found
		}
	}
}

// stamps tell without reading files that they are as they were.
type stamps struct {
	files map[string]fs.FileInfo // nil for one that is absent
	// recent says that a file was so new that another save might leave its time the same.
	recent bool
	// torn says that a file may have been read in the middle of a save.
	torn bool
}

const (
	// clockTick is the coarsest step in which file systems count time.
	clockTick = 2 * time.Second
	// A save may go on for writing after a write, and for emptying after it has emptied the file.
	writing, emptying = 10 * time.Millisecond, 500 * time.Millisecond
)

// stamp is for files that were read from begun on.
func stamp(paths []string, begun time.Time) stamps {
	s := stamps{files: map[string]fs.FileInfo{}}
	for _, path := range paths {
		if _, done := s.files[path]; done {
			continue
		}
		info, err := os.Stat(path)
		if s.files[path] = info; err != nil || time.Until(info.ModTime()) > clockTick {
			continue
		}
		age := begun.Sub(info.ModTime())
		s.recent = s.recent || age < clockTick
		s.torn = s.torn || age < writing || age < emptying && info.Size() == 0
	}
	return s
}

func (s stamps) stale() bool {
	for path, was := range s.files {
		now, _ := os.Stat(path)
		if (was == nil) != (now == nil) {
			return true
		}
		if was != nil && (!os.SameFile(was, now) || was.Size() != now.Size() || !was.ModTime().Equal(now.ModTime())) {
			return true
		}
	}
	return s.recent
}
