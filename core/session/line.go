package session

import (
	"bytes"
	"encoding/json"
	"slices"

	"glrs/core/text"
)

var types = []Type{User, Assistant, Tool, Notice, Error, Custom, Title, Model, Cleared, Compacted, Rewound, Spent}

// line returns the entry as it stands in a file.
func (e *Entry) line() []byte {
	if e.foreign != nil {
		return append(slices.Clip(e.foreign), '\n')
	}
	return encode(e)
}

// content returns a whole file.
func content(header Header, entries []*Entry) []byte {
	data := encode(header)
	for _, e := range entries {
		data = append(data, e.line()...)
	}
	return data
}

func encode(v any) []byte {
	line, err := text.JSON(v)
	if err != nil {
		// Only raw JSON that is not JSON can fail, and nothing makes that.
		panic(err)
	}
	return append(line, '\n')
}

// decode reads a line of a file, and returns nil if it is damaged.
func decode(line []byte) *Entry {
	var e Entry
	err := json.Unmarshal(line, &e)
	switch {
	case e.Type == "":
		return nil
	case !slices.Contains(types, e.Type):
		return &Entry{Type: e.Type, At: e.At, foreign: bytes.Clone(bytes.TrimSpace(line))}
	case err != nil:
		return nil
	}
	return &e
}
