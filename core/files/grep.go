package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// maxGrepLine is the most of one line that is held at once. A longer one is
// searched piece by piece.
const maxGrepLine = 64 << 20

// A Query is what [Root.Grep] looks for.
type Query struct {
	// Pattern is a regular expression in RE2 syntax or, if Fixed is set, plain
	// text. It is matched against each line without its ending.
	Pattern    string `json:"pattern"`
	Fixed      bool   `json:"fixed"`
	IgnoreCase bool   `json:"ignoreCase"`
	// Limit bounds the matches, by default to 1,000.
	Limit int `json:"limit"`
	// MaxLineBytes bounds the text of each, by default to 1,000.
	MaxLineBytes int `json:"maxLineBytes"`
}

// A Match is a line that a query matched.
type Match struct {
	// Path is absolute.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Text is valid UTF-8. Of a long line it is the part around the match, from
	// byte Column, with "…" for the rest. Column is zero for a whole line.
	Text   string `json:"text"`
	Column int    `json:"column"`
}

// Matches is the answer of [Root.Grep].
type Matches struct {
	Matches []Match `json:"matches"`
	// More says that the limit cut the list short.
	More bool `json:"more"`
	Gaps Gaps `json:"gaps"`
}

// Grep returns the first lines that match, in the order of [Root.List]. The
// scope's Path may be a single file. Binary files have no matches.
func (r Root) Grep(ctx context.Context, scope Scope, query Query) (Matches, error) {
	query.Limit, query.MaxLineBytes = cmp.Or(max(query.Limit, 0), 1000), cmp.Or(max(query.MaxLineBytes, 0), 1000)
	expr, err := compileQuery(query)
	if err != nil {
		return Matches{}, err
	}
	w, err := r.newWalk(ctx, scope)
	if err != nil {
		return Matches{}, err
	}
	w.skipLinks = true
	paths := []string{""}
	if strings.HasSuffix(w.place, "/") {
		paths, err = w.list(ctx)
	} else if _, err = statRegular(w.place); err != nil {
		err = w.failed(err)
	}
	if err != nil {
		return Matches{}, err
	}

	// Files are taken in order and each one taken is finished, so stopping
	// early still yields the first matches.
	perFile := make([][]Match, len(paths))
	var next, count atomic.Int64
	inParallel(func() {
		s := searcher{Query: query, finder: expr.newFinder(), buffer: make([]byte, 128<<10)}
		for count.Load() <= int64(query.Limit) && ctx.Err() == nil {
			i := int(next.Add(1) - 1)
			if i >= len(paths) {
				return
			}
			s.matches = nil
			if s.searchFile(ctx, w.place+paths[i]) != nil {
				w.unreadable.Add(1)
			}
			for j := range s.matches {
				s.matches[j].Path = filepath.Join(r.Abs(w.Path), paths[i])
			}
			perFile[i] = s.matches
			count.Add(int64(len(s.matches)))
		}
	})
	all := append([]Match{}, slices.Concat(perFile...)...)
	return Matches{Matches: all[:min(len(all), query.Limit)], More: len(all) > query.Limit, Gaps: w.gaps()}, ctx.Err()
}

// A searcher greps one file after another, on one goroutine.
type searcher struct {
	Query
	finder  *finder
	buffer  []byte
	matches []Match
}

func (s *searcher) searchFile(ctx context.Context, path string) error {
	file, err := openPlain(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	var in io.Reader = file
	held, err := io.ReadFull(in, s.buffer)
	if mark, utf16 := marked(s.buffer[:held]); utf16 != nil {
		in = utf16.NewDecoder().Reader(io.MultiReader(bytes.NewReader(slices.Clone(s.buffer[len(mark):held])), in))
		held, err = io.ReadFull(in, s.buffer)
	} else if mark != "" {
		held = copy(s.buffer, s.buffer[len(mark):held])
	}
	if isBinary(s.buffer[:held]) {
		return nil
	}
	if endsInCR(s.buffer[:held]) {
		in = crAsLF{in}
		copy(s.buffer, bytes.ReplaceAll(s.buffer[:held], cr, newline))
	}
	line := 1
	for err == nil && len(s.matches) <= s.Limit && ctx.Err() == nil {
		whole := bytes.LastIndexByte(s.buffer[:held], '\n') + 1
		if whole == 0 && held >= maxGrepLine {
			whole = held
		}
		s.searchLines(s.buffer[:whole], line)
		line += bytes.Count(s.buffer[:whole], newline)
		if held = copy(s.buffer, s.buffer[whole:held]); held == len(s.buffer) {
			s.buffer = append(s.buffer, make([]byte, held)...)
		}
		var n int
		n, err = io.ReadFull(in, s.buffer[held:])
		held += n
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.searchLines(s.buffer[:held], line)
		return nil
	}
	return err
}

// searchLines records the matches in text, whose first line has the number line.
func (s *searcher) searchLines(text []byte, line int) {
	counted := 0
	s.finder.each(text, func(start, end, at int) bool {
		line += bytes.Count(text[counted:start], newline)
		counted = start
		match := Match{Line: line}
		match.Text, match.Column = around(text[start:end], at-start, s.MaxLineBytes)
		s.matches = append(s.matches, match)
		return len(s.matches) <= s.Limit
	})
}

// around returns up to width bytes of line that surround the offset at.
func around(line []byte, at, width int) (text string, column int) {
	if len(line) <= width {
		return strings.ToValidUTF8(string(line), "\uFFFD"), 0
	}
	start := charStart(line, max(0, min(at-width/2, len(line)-width+utf8.UTFMax-1)))
	shown := clip(line[start:], width)
	text = strings.ToValidUTF8(string(shown), "\uFFFD")
	if start > 0 {
		text = "…" + text
	}
	if start+len(shown) < len(line) {
		text += "…"
	}
	return text, start + 1
}
