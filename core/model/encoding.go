package model

// An encoding is a message as it was last sent.
type encoding struct {
	// of tells the message's own encoding from one that came along in a copy.
	of    *Message
	label string
	parts [][]byte
}

// encodedFor returns the JSON of the values that translate makes of m for the
// model with that label. It keeps the result, so that a step of a long
// conversation pays only for its new messages.
func (m *Message) encodedFor(label string, translate func(*Message, string) []any) ([][]byte, error) {
	if kept, ok := m.encoded.Load().(*encoding); ok && kept.of == m && kept.label == label {
		return kept.parts, nil
	}
	fresh := &encoding{of: m, label: label}
	for _, value := range translate(m, label) {
		part, err := encodeJSON(value)
		if err != nil {
			return nil, err
		}
		fresh.parts = append(fresh.parts, part)
	}
	m.encoded.Store(fresh)
	return fresh.parts, nil
}
