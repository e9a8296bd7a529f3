// Package debuglog keeps the latest diagnostics of the process in memory, for a bug report.
package debuglog

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxLines = 1000
	// maxLine is in characters.
	maxLine = 2000
)

var ring struct {
	sync.Mutex
	lines []string
}

// Printf adds each line of a message, under the present time.
func Printf(format string, args ...any) {
	stamp := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	ring.Lock()
	defer ring.Unlock()
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		ring.lines = append(ring.lines[max(0, len(ring.lines)+1-maxLines):], fmt.Sprintf("[%s] %.*s", stamp, maxLine, line))
	}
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
}
