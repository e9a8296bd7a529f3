package session

import (
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
)

// Rewind returns the entry that, once appended, makes the conversation what it
// was when the log had n entries. A later one takes that back by naming its index.
// The title, the model and the total usage stay as they are.
func (l *Log) Rewind(n int) (*Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n < 0 || n >= len(l.slots) {
		return nil, fmt.Errorf("the log has no entry %d", n)
	}
	if err := l.restore(); err != nil {
		return nil, err
	}
	return &Entry{Type: Rewound, To: n, Mark: l.slots[n].entry.mark()}, nil
}

// Current goes through the entries that no rewind has taken back, oldest first, with their
// indexes. An error entry stands in for one that cannot be read.
func (es Entries) Current() iter.Seq2[int, *Entry] {
	return func(yield func(int, *Entry) bool) {
		for _, i := range es.InForce() {
			if e, _ := es.At(i); !yield(i, e) {
				return
			}
		}
	}
}

// InForce returns the indexes of the entries that no rewind has taken back, in order.
func (es Entries) InForce() []int {
	indexes := make([]int, 0, es.Len())
	for i := es.Len() - 1; i >= 0; i-- {
		if es.Type(i) == Rewound {
			i = es.slots[i].entry.keeps
		} else {
			indexes = append(indexes, i)
		}
	}
	slices.Reverse(indexes)
	return indexes
}

// target returns how many of the entries before it a rewind keeps. That is
// fewer than To if some of their lines have been damaged since.
func (e *Entry) target(before Entries) int {
	for i := min(e.To, before.Len()-1); i >= 0; i-- {
		if first, _ := before.At(i); first.mark() == e.Mark {
			return i
		}
	}
	return min(max(e.To, 0), before.Len())
}

// mark tells an entry from its neighbours.
func (e *Entry) mark() uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%s %d %s %.200s", e.Type, e.At.UnixMilli(), e.CallID, e.Text))
}

// rewind folds the conversation again, from the entries that are left in force.
func (s *state) rewind(entries Entries) {
	var again state
	for _, e := range entries.Current() {
		again.apply(e)
	}
	s.messages, s.Last, s.Tokens, s.Turns = again.messages, again.Last, again.Tokens, again.Turns
}
