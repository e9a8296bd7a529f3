package model

import "io"

// A body is a request's JSON in pieces: the head, the items with commas between
// them, and the tail. It is sent from those, since joining them would allocate
// the whole conversation again at every step.
type body struct {
	head  []byte
	items [][]byte
	tail  []byte
	// commaDue says that the head is an item, and not the last.
	commaDue bool
}

func (b body) size() int64 {
	size := len(b.head) + max(len(b.items)-1, 0) + len(b.tail)
	for _, item := range b.items {
		size += len(item)
	}
	return int64(size)
}

func (b body) whole() []byte {
	joined := make([]byte, b.size())
	_, _ = b.Read(joined) // it fits exactly
	return joined
}

// open returns a reader that uses up a copy of b.
func (b body) open() io.ReadCloser { return io.NopCloser(&b) }

// Read takes from the head, and makes the next piece the head when that is used up.
func (b *body) Read(p []byte) (n int, err error) {
	for n < len(p) {
		switch {
		case len(b.head) > 0:
			copied := copy(p[n:], b.head)
			b.head, n = b.head[copied:], n+copied
		case b.commaDue:
			p[n], n, b.commaDue = ',', n+1, false
		case len(b.items) > 0:
			b.head, b.items, b.commaDue = b.items[0], b.items[1:], len(b.items) > 1
		case len(b.tail) > 0:
			b.head, b.tail = b.tail, nil
		default:
			return n, io.EOF
		}
	}
	return n, nil
}
