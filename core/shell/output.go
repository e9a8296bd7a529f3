package shell

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxFile is the most bytes of one stream that are saved to a file.
	MaxFile = 32 << 20
	// Such a file is kept for fileLife, while it is among the latest KeptFiles and keptBytes.
	fileLife    = 24 * time.Hour
	KeptFiles   = 32
	keptBytes   = 256 << 20
	filePattern = "glrs-output-*.log"
)

// Output is what a command printed on one stream, as valid UTF-8.
type Output struct {
	// Head is all of it, unless bytes were Omitted between Head and Tail.
	Head    string `json:"head"`
	Tail    string `json:"tail"`
	Omitted int64  `json:"omitted"`
	// File holds the first [MaxFile] bytes, unchanged, when some were omitted.
	// It is empty if it could not be written. FileCut says that it lacks the end.
	File    string `json:"file"`
	FileCut bool   `json:"fileCut"`
	// Replaced says that U+FFFD stands for bytes that were not text.
	Replaced bool `json:"replaced"`
}

// A capture keeps the two ends of a stream in memory and its start in a file.
type capture struct {
	limit      int
	total      int64
	head, tail []byte
	file       *os.File
	saved      int64
}

func (c *capture) add(p []byte) {
	c.total += int64(len(p))
	if c.tail == nil {
		c.head = append(c.head, p...)
		if len(c.head) <= c.limit {
			return
		}
		c.file = createFile()
		p = c.head
	}
	c.tail = appendLatest(c.tail, p, c.limit)
	if c.file != nil && c.saved < MaxFile && c.saved == c.total-int64(len(p)) {
		n, _ := c.file.Write(p[:min(int64(len(p)), MaxFile-c.saved)]) // FileCut reports a failure.
		c.saved += int64(n)
	}
}

func (c *capture) output() Output {
	var out Output
	head, tail := c.head, c.tail
	if tail != nil {
		// The end gets the larger share: that is where programs sum up.
		head, tail = trimPartialEnd(head[:c.limit/3]), latest(tail, c.limit-c.limit/3)
		if i := bytes.LastIndexByte(head, '\n'); i > len(head)/2 {
			head = head[:i+1]
		}
		if i := bytes.IndexByte(tail, '\n'); i < len(tail)/2 {
			tail = tail[i+1:]
		}
		out.Omitted = c.total - int64(len(head)+len(tail))
	}
	if c.file != nil {
		out.File, out.FileCut = c.file.Name(), c.file.Close() != nil || c.saved < c.total
	}
	out.Head, out.Tail = asText(head), asText(tail)
	out.Replaced = out.Head != string(head) || out.Tail != string(tail)
	return out
}

func asText(p []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(p), "\uFFFD"), "\x00", "\uFFFD")
}

// createFile makes a private file for long output, or returns nil, and clears
// away the old ones.
func createFile() *os.File {
	var earlier []fs.FileInfo
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), filePattern))
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			earlier = append(earlier, info)
		}
	}
	slices.SortFunc(earlier, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := int64(keptBytes - MaxFile)
	for i, info := range earlier {
		if room -= info.Size(); room < 0 || i+1 >= KeptFiles || time.Since(info.ModTime()) > fileLife {
			_ = os.Remove(filepath.Join(os.TempDir(), info.Name()))
		}
	}
	file, _ := os.CreateTemp("", filePattern)
	return file
}

// appendLatest appends p to kept, of which only the last n bytes matter.
func appendLatest(kept, p []byte, n int) []byte {
	if len(kept) > 2*n {
		kept = append(kept[:0], kept[len(kept)-n:]...)
	}
	return append(kept, p...)
}

// latest returns at most the last n bytes of p, from the start of a character.
func latest(p []byte, n int) []byte {
	if len(p) <= n {
		return p
	}
	p = p[len(p)-n:]
	for i := 1; i < utf8.UTFMax && len(p) > 0 && !utf8.RuneStart(p[0]); i++ {
		p = p[1:]
	}
	return p
}

// trimPartialEnd drops an unfinished character from the end of p.
func trimPartialEnd(p []byte) []byte {
	for i := max(0, len(p)-utf8.UTFMax+1); i < len(p); i++ {
		if !utf8.FullRune(p[i:]) {
			return p[:i]
		}
	}
	return p
}
