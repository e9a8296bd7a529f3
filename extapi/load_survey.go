package extapi

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"glrs/core/watch"
	"glrs/extapi/discover"
	"glrs/runtime"
)

var (
	errUntrusted  = errors.New("it is not trusted")
	errWasStopped = errors.New("it was stopped, as it did not yield")
)

// A candidate is a source as it was at one reading.
type candidate struct {
	discover.Source
	// read compiles it the first time. The fields down to stamps are set when it has returned.
	read   func()
	module *runtime.Module
	// version tells this reading from one of other content.
	version string
	stamps  watch.Stamps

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
func (h *Host) examine(src discover.Source) *candidate {
	c := &candidate{Source: src}
	c.read = sync.OnceFunc(func() {
		begun, inputs := time.Now(), []string{src.Path}
		var err error
		if src.Project && !h.trust.Knows(src.Path) {
			content, _ := os.ReadFile(src.Path)
			c.version, err = fmt.Sprintf("%x", sha256.Sum256(content)), errUntrusted
		} else if c.module, err = src.Compile(h.compiler); err != nil {
			c.version = err.Error()
			if failure, ok := errors.AsType[*runtime.Error](err); ok {
				inputs = append(inputs, failure.Inputs...)
			}
		} else {
			c.version, inputs = c.module.Digest, append(inputs, c.module.Inputs...)
			if src.Project && !h.trust.Trusts(src.Path, c.module.Digest) {
				err = errUntrusted
			}
		}
		if err != nil {
			c.fail(err)
		}
		if !src.FirstParty() {
			c.stamps = watch.Stamp(inputs, begun)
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

// sources lists the extensions for this run.
func (h *Host) sources() (found []discover.Source, problems []error) {
	if only := h.options.Only; only != "" {
		return discover.Alone(h.Places, h.Config(), only)
	}
	return discover.Enabled(h.Places, h.Config())
}

// survey returns the candidates as the disk has them now. Those of known that
// have not changed come back themselves, with what was learnt of them.
func (h *Host) survey(known []*candidate) (found []*candidate, problems []error) {
	sources, problems := h.sources()
	for _, src := range sources {
		at := slices.IndexFunc(known, func(c *candidate) bool { return c.Source == src })
		if at < 0 {
			found = append(found, h.examine(src))
			continue
		}
		c := known[at]
		if c.read(); c.stamps.Stale() {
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
	torn := func(c *candidate) bool { c.read(); return c.stamps.Torn }
	watch.Settle(func() bool {
		found, _ = h.survey(known)
		return slices.ContainsFunc(found, torn)
	})
	return found
}
