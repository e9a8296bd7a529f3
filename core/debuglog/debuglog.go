// Package debuglog keeps the latest diagnostics of the process in memory, for a bug report.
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

var ring struct {
	sync.Mutex
	lines []string
	// mirror, if set, ends with the same lines. It is mirrored bytes long.
	mirror   *os.File
	mirrored int64
}

// Printf adds each line of a message, under the present time.
func Printf(format string, args ...any) {
	stamp := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	ring.Lock()
	defer ring.Unlock()
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		ring.lines = append(ring.lines[max(0, len(ring.lines)+1-maxLines):], fmt.Sprintf("[%s] %.*s", stamp, maxLine, line))
		mirror(ring.lines[len(ring.lines)-1:])
	}
	if ring.mirrored > maxMirror {
		mirrorAfresh()
	}
}

// Mirror keeps the lines in f too, where they outlast a crash. Nil ends that.
func Mirror(f *os.File) {
	ring.Lock()
	defer ring.Unlock()
	ring.mirror = f
	mirrorAfresh()
}

func mirror(lines []string) {
	if ring.mirror != nil && len(lines) > 0 {
		n, _ := ring.mirror.WriteAt([]byte(strings.Join(lines, "\n")+"\n"), ring.mirrored)
		ring.mirrored += int64(n)
	}
}

func mirrorAfresh() {
	ring.mirrored = 0
	_ = ring.mirror.Truncate(0) // a nil file only gives an error
	mirror(ring.lines)
}

// Lines returns the last 1000 lines, oldest first.
func Lines() []string {
	ring.Lock()
	defer ring.Unlock()
	return slices.Clone(ring.lines)
}

// Reset drops every line.
func Reset() {
	ring.Lock()
	defer ring.Unlock()
	ring.lines = nil
	mirrorAfresh()
}
