// Package session keeps the log of a conversation: its entries in order, and
// what folds from them, such as the messages that the model reads next.
//
// A [Store] holds one file of JSON lines for each conversation. The first line
// is a [Header] and each other line an [Entry]. A [Log] appends to its
// file, which it makes at the first entry and keeps locked until Close. Every
// method of a Log is safe from any goroutine.
//
// A store also lists and opens the sessions of the TypeScript glrs.
package session

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"sync"
	"time"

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

	mu      sync.Mutex
	file    *file // nil when the conversation is not recorded
	entries []*Entry
	state   state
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
	l.add(e)
	if l.file == nil {
		return len(l.entries) - 1, nil
	}
	return len(l.entries) - 1, l.file.append(e.line())
}

func (l *Log) add(e *Entry) {
	switch e.Type {
	case User, Compacted:
		e.Role = model.User
	case Assistant:
		e.Role = model.Assistant
	case Tool:
		e.Role = model.ToolResult
	}
	l.entries = append(l.entries, e)
	l.state.apply(e)
	if e.Type == Rewound {
		l.state.rewind(l.entries)
	}
}

// Entries returns every entry, oldest first, those that a rewind took back too.
func (l *Log) Entries() []*Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.entries)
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
