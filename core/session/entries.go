package session

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"unique"

	"glrs/core/model"
)

// Entries are those of a log at one moment, oldest first, with the ones that a rewind took
// back. Those that the model no longer reads may be only in the file, and are read on demand.
type Entries struct {
	slots []slot
	file  *os.File
}

// A slot is the place of one entry.
type slot struct {
	entry *Entry // nil if only the file has it
	kind  unique.Handle[kind]
	extent
}

type kind struct {
	of     Type
	custom string
}

// An extent is a line of the file. The zero value is none.
type extent struct {
	at        int64
	size, sum uint32
}

func extentOf(line []byte, at int64) extent {
	return extent{at, uint32(len(line)), crc32.ChecksumIEEE(line)}
}

// Len returns the number of entries.
func (es Entries) Len() int { return len(es.slots) }

// Before returns the first n entries, or all if there are fewer.
func (es Entries) Before(n int) Entries { return Entries{es.slots[:min(n, es.Len())], es.file} }

// Type returns the Type of entry i, without reading it.
func (es Entries) Type(i int) Type { return es.slots[i].kind.Value().of }

// IsCustom reports whether entry i is a custom one of the given type, without reading it.
func (es Entries) IsCustom(i int, custom string) bool {
	return es.slots[i].kind.Value() == kind{Custom, custom}
}

// At returns entry i. If the file no longer has it, it returns an error entry beside the error.
func (es Entries) At(i int) (*Entry, error) {
	s := es.slots[i]
	if s.entry != nil {
		return s.entry, nil
	}
	line := make([]byte, s.size)
	_, err := es.file.ReadAt(line, s.at)
	if err == nil && extentOf(line, s.at) == s.extent {
		if e := decode(line); e != nil {
			e.takeRole()
			return e, nil
		}
	}
	err = fmt.Errorf("entry %d cannot be read back from %s (%w); quit, and resume the session to go on with what the file has",
		i, es.file.Name(), cmp.Or(err, errors.New("something has changed it")))
	return &Entry{Type: Error, Message: model.Message{Text: err.Error()}}, err
}

// All reads every entry.
func (es Entries) All() (all []*Entry, err error) {
	all = make([]*Entry, es.Len())
	for i := range all {
		if all[i], err = es.At(i); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// release lets go of the entries that the model no longer reads, once they are safely in the file.
func (l *Log) release() (err error) {
	read := make(map[*model.Message]bool, len(l.state.messages))
	for _, m := range l.state.messages {
		read[m] = true
	}
	saved := false
	if l.file != nil {
		err = l.file.sync()
		saved = err == nil && l.file.readable()
	}
	// A copy, since others may be looking at the old one.
	l.slots, l.folded = slices.Clone(l.slots), false
	for i, s := range l.slots {
		if s.entry == nil || read[&s.entry.Message] {
			continue
		}
		s.entry.DropEncoding()
		if saved && s.size > 0 && s.entry.Type != Rewound {
			l.slots[i].entry = nil
		}
	}
	return err
}

// restore brings every entry back into memory, until the next release.
func (l *Log) restore() error {
	all, err := l.entries().All()
	if err != nil {
		return err
	}
	l.slots, l.folded = slices.Clone(l.slots), true
	for i, e := range all {
		l.slots[i].entry = e
	}
	return nil
}
