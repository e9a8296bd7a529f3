// Package session keeps the log of a conversation: its entries in order, and
// what folds from them, such as the messages that the model reads next.
//
// A [Store] holds one file of JSON lines for each conversation. The first line
// is a [Header] and each other line an [Entry]. A [Log] appends to its
// file, which it makes at the first entry and keeps locked until Close. Every
// method of a Log is safe from any goroutine. What a compaction has folded away
// leaves memory once the file has it: see [Entries].
//
// A store also lists and opens the sessions of the TypeScript glrs.
package session

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"sync"
	"time"
	"unique"

	"glrs/core/model"
)

// Version is the format of the files that this package writes.
const Version = 1

// A Header is the first line of a session file.
type Header struct {
	Type    string    `json:"type"`
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Root    string    `json:"root"`
	At      time.Time `json:"at"`
}

// A Log is one conversation.
type Log struct {
	Header
	// Damaged gives the numbers of the lines that could not be read.
	Damaged []int

	mu     sync.Mutex
	file   *file // nil when the conversation is not recorded
	slots  []slot
	state  state
	folded bool // there may be entries to release
}

// New returns an empty log that is kept in memory only.
func New(root string) *Log {
	id := make([]byte, 6)
	rand.Read(id)
	return &Log{Header: Header{
		Type: "session", Version: Version, ID: hex.EncodeToString(id), Root: root, At: now(),
	}}
}

// Append adds an entry and returns its index. If the file cannot take it, the
// entry is still in the log, and the next Append tries to save it again.
func (l *Log) Append(e *Entry) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.At.IsZero() {
		e.At = now()
	}
	var line extent
	var err error
	if l.file != nil {
		line, err = l.file.append(e.line())
	}
	l.add(e, line)
	// Not right after a resume or a rewind, when a surface is about to read everything.
	if l.folded && (e.Type == Compacted || e.Type == Cleared || e.Type == Assistant) {
		err = cmp.Or(err, l.release())
	}
	return len(l.slots) - 1, err
}

func (l *Log) add(e *Entry, line extent) {
	e.takeRole()
	l.slots = append(l.slots, slot{e, unique.Make(kind{e.Type, e.Custom}), line})
	l.state.apply(e)
	switch e.Type {
	case Compacted, Cleared:
		l.folded = true
	case Rewound:
		e.keeps = e.target(l.entries().Before(len(l.slots) - 1))
		l.state.rewind(l.entries())
	}
}

// Entries returns the entries that the log has now.
func (l *Log) Entries() Entries {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries()
}

func (l *Log) entries() Entries {
	if l.file == nil {
		return Entries{slots: l.slots}
	}
	return Entries{l.slots, l.file.in}
}

// Messages returns what the model reads at its next call, each tool call
// followed by its one result.
func (l *Log) Messages() []*model.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Paired(l.state.messages)
}

// Summary returns the facts that the entries add up to.
func (l *Log) Summary() Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.Summary
}

// HasCall reports whether a tool call in the log has the given id.
func (l *Log) HasCall(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.calls[id]
}

// Path returns the log's file, or "" if the conversation is not recorded.
func (l *Log) Path() string {
	if l.file == nil {
		return ""
	}
	return l.file.path
}

// Sync returns once what was appended would outlast a power cut.
func (l *Log) Sync() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	return l.file.sync()
}

// Close frees the file for other processes. Its error says if entries were lost.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	return l.file.close()
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
