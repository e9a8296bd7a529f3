package session

import (
	"fmt"
	"hash/crc32"
	"slices"
)

// Rewind returns the entry that, once appended, makes the conversation what it
// was when the log had n entries. A later one takes that back by naming its index.
// The title, the model and the total usage stay as they are.
func (l *Log) Rewind(n int) (*Entry, error) {
	entries := l.Entries()
	if n < 0 || n >= len(entries) {
		return nil, fmt.Errorf("the log has no entry %d", n)
	}
	return &Entry{Type: Rewound, To: n, Mark: entries[n].mark()}, nil
}

// Current returns the entries that no rewind has taken back, oldest first.
func (l *Log) Current() []*Entry {
	entries := l.Entries()
	current := make([]*Entry, 0, len(entries))
	for _, i := range InForce(entries) {
		current = append(current, entries[i])
	}
	return current
}

// InForce returns the indexes of the entries that no rewind has taken back, in order.
func InForce(entries []*Entry) []int {
	indexes := make([]int, 0, len(entries))
	for i := len(entries) - 1; i >= 0; i-- {
		if e := entries[i]; e.Type == Rewound {
			i = e.target(entries[:i])
		} else {
			indexes = append(indexes, i)
		}
	}
	slices.Reverse(indexes)
	return indexes
}

// target returns how many of the entries before it a rewind keeps. That is
// fewer than To if some of their lines have been damaged since.
func (e *Entry) target(before []*Entry) int {
	for i := min(e.To, len(before)-1); i >= 0; i-- {
		if before[i].mark() == e.Mark {
			return i
		}
	}
	return min(max(e.To, 0), len(before))
}

// mark tells an entry from its neighbours.
func (e *Entry) mark() uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%s %d %s %.200s", e.Type, e.At.UnixMilli(), e.CallID, e.Text))
}

// rewind folds the conversation again, from the entries that are left in force.
func (s *state) rewind(entries []*Entry) {
	var again state
	for _, i := range InForce(entries) {
		again.apply(entries[i])
	}
	s.messages, s.Last, s.Tokens, s.Turns = again.messages, again.Last, again.Tokens, again.Turns
}
