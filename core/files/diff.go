package files

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

const (
	// diffContext is the number of unchanged lines around a hunk.
	diffContext = 3
	// maxDiffSpan bounds the text, from the first change to the last, that is compared.
	maxDiffSpan = 8 << 20
)

// A Difference is how one text became another.
type Difference struct {
	// Hunks is a unified diff without its file names, in valid UTF-8. It ends
	// early if Cut is set.
	Hunks string `json:"hunks"`
	Cut   bool   `json:"cut"`
	// Added and Removed count lines. They are zero, and Hunks is empty, when the
	// changes are spread over more than 8 MiB.
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Diff compares two texts by line. Hunks stops within maxBytes, if that is positive.
func Diff(before, after []byte, maxBytes int) Difference {
	return diffBelow(0, before, after, maxBytes)
}

// diffBelow is [Diff] for texts that have some lines above them.
func diffBelow(above int, before, after []byte, maxBytes int) Difference {
	skipped, before, after := changedLines(before, after)
	skipped += above
	if max(len(before), len(after)) > maxDiffSpan {
		return Difference{Cut: true}
	}
	// This diff stays quick with thousands of changes, where the one in restyle gives up at a hundred.
	unified := diff.Diff("a", before, "b", after)
	var d Difference
	var hunks strings.Builder
	for line := range bytes.Lines(unified[max(0, bytes.Index(unified, []byte("@@"))):]) {
		switch line[0] {
		case '+':
			d.Added++
		case '-':
			d.Removed++
		case '@':
			var from, removed, to, added int
			_, _ = fmt.Sscanf(string(line), "@@ -%d,%d +%d,%d", &from, &removed, &to, &added)
			line = fmt.Appendf(nil, "@@ -%d,%d +%d,%d @@\n", from+skipped, removed, to+skipped, added)
		}
		if d.Cut = d.Cut || maxBytes > 0 && hunks.Len()+len(line) > maxBytes; !d.Cut {
			hunks.Write(line)
		}
	}
	d.Hunks = strings.ToValidUTF8(hunks.String(), "\uFFFD")
	return d
}

// changedLines narrows two texts to the lines that differ and their context,
// and counts the lines that it skipped at the start.
func changedLines(a, b []byte) (int, []byte, []byte) {
	const block = 4096
	shortest := min(len(a), len(b))
	start, end := 0, 0
	for _, step := range []int{block, 1} {
		for start+step <= shortest && bytes.Equal(a[start:start+step], b[start:start+step]) {
			start += step
		}
	}
	for _, step := range []int{block, 1} {
		for start+end+step <= shortest && bytes.Equal(a[len(a)-end-step:len(a)-end], b[len(b)-end-step:len(b)-end]) {
			end += step
		}
	}
	for range diffContext + 1 {
		start = bytes.LastIndexByte(a[:max(start, 0)], '\n')
		_, rest, _ := bytes.Cut(a[len(a)-end:], newline)
		end = len(rest)
	}
	start++
	return bytes.Count(a[:start], newline), a[start : len(a)-end], b[start : len(b)-end]
}
