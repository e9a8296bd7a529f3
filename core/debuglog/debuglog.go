// Package debuglog keeps the latest diagnostics of a conversation in memory, for a bug report.
// Write to a [Ring] with Printf and read it back with Lines. Mirror keeps a copy for after a crash.
package debuglog

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxLines = 1000
	// maxLine is in characters.
	maxLine = 2000
	// maxMirror is the size at which the mirror starts again.
	maxMirror = 16 << 20
)

// A Ring holds the last 1000 lines. Its zero value is ready, and safe from any goroutine.
type Ring struct {
	mu    sync.Mutex
	lines []string
	// mirror, if set, ends with the same lines. It is mirrored bytes long.
	mirror   *os.File
	mirrored int64
}

// Printf adds each line of a message, under the present time.
func (r *Ring) Printf(format string, args ...any) {
	stamp := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	r.mu.Lock()
	defer r.mu.Unlock()
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		r.lines = append(r.lines[max(0, len(r.lines)+1-maxLines):], fmt.Sprintf("[%s] %.*s", stamp, maxLine, line))
		r.copyOut(r.lines[len(r.lines)-1:])
	}
	if r.mirrored > maxMirror {
		r.mirrorAfresh()
	}
}

// Mirror keeps the lines in f too, where they outlast a crash. Nil ends that.
func (r *Ring) Mirror(f *os.File) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mirror = f
	r.mirrorAfresh()
}

func (r *Ring) copyOut(lines []string) {
	if r.mirror != nil && len(lines) > 0 {
		n, _ := r.mirror.WriteAt([]byte(strings.Join(lines, "\n")+"\n"), r.mirrored)
		r.mirrored += int64(n)
	}
}

func (r *Ring) mirrorAfresh() {
	r.mirrored = 0
	_ = r.mirror.Truncate(0) // a nil file only gives an error
	r.copyOut(r.lines)
}

// Lines returns the lines, oldest first.
func (r *Ring) Lines() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lines)
}

// Reset drops every line.
func (r *Ring) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = nil
	r.mirrorAfresh()
}
