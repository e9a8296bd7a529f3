package files

import (
	"bytes"
	"slices"
)

// diffMargin is how much text around the changes is compared along with them.
const diffMargin = 64 << 10

// A revision is a text that is changed in place, so that a large file is in memory
// only once. Of the original it keeps only the stretch that changes have reached.
type revision struct {
	text []byte
	// Once opened, the original is text's first head bytes, then was, then text's last tail bytes.
	opened     bool
	head, tail int
	was        []byte
}

// open widens the stretch to take in text[from:to].
func (r *revision) open(from, to int) {
	if !r.opened {
		r.opened, r.head, r.tail = true, from, len(r.text)-from
	}
	if from < r.head {
		r.was, r.head = slices.Concat(r.text[from:r.head], r.was), from
	}
	if end := len(r.text) - r.tail; to > end {
		r.was, r.tail = append(r.was, r.text[end:to]...), len(r.text)-to
	}
}

func (r *revision) replace(from, to int, with []byte) {
	r.open(from, to)
	r.text = slices.Replace(r.text, from, to, with...)
}

// now is what stands in the place of was.
func (r *revision) now() []byte { return r.text[r.head : len(r.text)-r.tail] }

func (r *revision) differs() bool { return r.opened && !bytes.Equal(r.was, r.now()) }

func (r *revision) original() []byte {
	r.open(0, len(r.text))
	return r.was
}

func (r *revision) diff(maxBytes int) Difference {
	if !r.differs() {
		return Difference{}
	}
	from := bytes.LastIndexByte(r.text[:max(r.head-diffMargin, 0)], '\n') + 1
	to := indexFrom(r.text, newline, len(r.text)-max(r.tail-diffMargin, 0))
	r.open(from, min(to+1, len(r.text)))
	return diffBelow(bytes.Count(r.text[:r.head], newline), r.was, r.now(), maxBytes)
}
