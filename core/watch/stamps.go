package watch

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

// Stamps tell without reading files that they are as they were.
type Stamps struct {
	files map[string]fs.FileInfo // nil for one that is absent
	// recent says that a file was so new that another save might leave its time the same.
	recent bool
	// Torn says that a file may have been read in the middle of a save.
	Torn bool
}

const (
	// clockTick is the coarsest step in which file systems count time.
	clockTick = 2 * time.Second
	// A save may go on for writing after a write, and for emptying after it has emptied the file.
	writing, emptying = 10 * time.Millisecond, 500 * time.Millisecond
)

// Stamp notes the state of files that were read from begun on.
func Stamp(paths []string, begun time.Time) Stamps {
	s := Stamps{files: map[string]fs.FileInfo{}}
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
		s.Torn = s.Torn || age < writing || age < emptying && info.Size() == 0
	}
	return s
}

// Paths lists the files.
func (s Stamps) Paths() []string { return slices.Collect(maps.Keys(s.files)) }

// Settle calls look again, for a short while, as long as it finds a file torn.
func Settle(look func() (torn bool)) {
	for deadline := time.Now().Add(emptying); look() && time.Now().Before(deadline); {
		time.Sleep(writing)
	}
}

// Stale reports whether a file may have changed since.
func (s Stamps) Stale() bool {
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
