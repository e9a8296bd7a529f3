package catalogue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

// A shelf is one provider's models: a line with a checksum, then a line of JSON
// for each. A model is found by searching for how its line begins, so that a run
// decodes only the one that it uses.
type shelf struct {
	data   []byte
	source Source
	found  map[string]Model
}

func newShelf(data []byte, source Source) *shelf { return &shelf{data, source, map[string]Model{}} }

// Encode returns the file that holds a provider's models.
func Encode(models []Model) []byte {
	var lines bytes.Buffer
	for _, m := range models {
		_ = json.NewEncoder(&lines).Encode(m) // every field came from JSON
	}
	return append(header(lines.Bytes()), lines.Bytes()...)
}

func header(lines []byte) []byte {
	return fmt.Appendf(nil, "{\"crc32\":%d}\n", crc32.ChecksumIEEE(lines))
}

func intact(data []byte) bool {
	_, lines, _ := bytes.Cut(data, []byte("\n"))
	return bytes.HasPrefix(data, header(lines))
}

func (s *shelf) find(id string) (Model, bool) {
	m, sought := s.found[id]
	if !sought {
		quoted, _ := json.Marshal(id)
		if at := bytes.Index(s.data, append([]byte("\n{\"id\":"), quoted...)); at >= 0 {
			line, _, _ := bytes.Cut(s.data[at+1:], []byte("\n"))
			m = s.decode(line)
		}
		s.found[id] = m
	}
	return m, m.ID != ""
}

func (s *shelf) all() (models []Model) {
	for line := range bytes.Lines(s.data) {
		if m := s.decode(line); m.ID != "" {
			models, s.found[m.ID] = append(models, m), m
		}
	}
	return models
}

func (s *shelf) decode(line []byte) Model {
	m := Model{Source: s.source}
	if json.Unmarshal(line, &m) != nil {
		return Model{}
	}
	return m
}
