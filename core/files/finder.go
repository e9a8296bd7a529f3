package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An expression is a compiled query.
type expression struct {
	program *syntax.Prog
	clues   clues
}

// clues are texts of which every match holds at least one. If folded is set,
// they are to be sought with ASCII letters in lower case.
type clues struct {
	texts  [][]byte
	folded bool
}

func compileQuery(query Query) (*expression, error) {
	pattern, flags := query.Pattern, syntax.Perl
	if query.Fixed {
		pattern = regexp.QuoteMeta(pattern)
	}
	if query.IgnoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%w (patterns are RE2, with no lookaround or backreferences; escape punctuation, or search for a fixed string)", err)
	}
	if needsNewline(tree) {
		return nil, errors.New("the pattern holds a newline, but a match lies within one line: search for one line of it")
	}
	tree = tree.Simplify()
	expr := &expression{clues: cluesOf(tree)}
	if expr.clues.folded {
		for _, text := range expr.clues.texts {
			lowerASCII(text)
		}
	}
	expr.program, err = syntax.Compile(tree)
	return expr, err
}

func needsNewline(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') ||
		re.Op == syntax.OpConcat && slices.ContainsFunc(re.Sub, needsNewline)
}

// maxClues is the number of clues beyond which seeking each is slower than the automaton.
const maxClues = 8

func cluesOf(re *syntax.Regexp) (best clues) {
	switch re.Op {
	case syntax.OpLiteral:
		folded := re.Flags&syntax.FoldCase != 0
		for run := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool { return r == utf8.RuneError || folded && foldsBeyondASCII(r) }) {
			best = better(best, clues{texts: [][]byte{[]byte(run)}, folded: folded})
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			best = better(best, cluesOf(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			branch := cluesOf(sub)
			best.texts, best.folded = append(best.texts, branch.texts...), best.folded || branch.folded
			if branch.texts == nil || len(best.texts) > maxClues {
				return clues{}
			}
		}
	}
	return best
}

func foldsBeyondASCII(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if max(r, other) >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// better prefers the clues whose shortest text is longer, and so rarer.
func better(a, b clues) clues {
	if b.shortest() > a.shortest() {
		return b
	}
	return a
}

func (c clues) shortest() int {
	if c.texts == nil {
		return 0
	}
	return len(slices.MinFunc(c.texts, func(a, b []byte) int { return len(a) - len(b) }))
}

// A finder finds matching lines. It leaps from clue to clue, and runs the
// automaton only on the lines that hold one. It serves one goroutine.
type finder struct {
	clues     clues
	automaton *automaton
	lowered   []byte
}

func (e *expression) newFinder() *finder {
	return &finder{clues: e.clues, automaton: newAutomaton(e.program)}
}

// each calls yield, until that returns false, with the bounds of each matching
// line of text, less its ending, and the offset at which its first match ends.
func (f *finder) each(text []byte, yield func(start, end, at int) bool) {
	sought := text
	if f.clues.folded {
		f.lowered = append(f.lowered[:0], text...)
		sought = lowerASCII(f.lowered)
	}
	var ahead [maxClues]int // One past the next place of each clue.
	for start := 0; start < len(text); {
		if f.clues.texts != nil {
			nearest := len(text)
			for i, clue := range f.clues.texts {
				if ahead[i] <= start {
					ahead[i] = 1 + indexFrom(sought, clue, start)
				}
				nearest = min(nearest, ahead[i]-1)
			}
			if nearest == len(text) {
				return
			}
			start += bytes.LastIndexByte(text[start:nearest], '\n') + 1
		}
		end := indexFrom(text, newline, start)
		line := text[start:end]
		if len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		if at := f.automaton.match(line); at >= 0 && !yield(start, start+len(line), start+at) {
			return
		}
		start = end + 1
	}
}

// indexFrom returns the first place of want at or after start, or else the end of text.
func indexFrom(text, want []byte, start int) int {
	if i := bytes.Index(text[start:], want); i >= 0 {
		return start + i
	}
	return len(text)
}

// lowerASCII puts the ASCII letters of text in lower case, in place and eight at a time.
func lowerASCII(text []byte) []byte {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ tops
		capitals := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & tops
		binary.LittleEndian.PutUint64(rest, word|capitals>>2)
	}
	for i, c := range rest {
		if 'A' <= c && c <= 'Z' {
			rest[i] += 'a' - 'A'
		}
	}
	return text
}
