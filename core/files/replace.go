package files

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// maxLooseBytes is the size of the largest text that is searched for look-alikes.
const maxLooseBytes = 4 << 20

// maxCounted is how many places of an ambiguous edit are counted.
const maxCounted = 1000

// lookAlikes are characters that are easily copied as one another.
var lookAlikes = []string{"'‘’", `"“”`, "-‐‑–—", " \u00a0"}

var crlf = []byte("\r\n")

// apply makes an edit, in which a line ending stands for either kind.
func (r *revision) apply(edit Edit) error {
	text := r.text
	if edit.Old == "" {
		return errors.New("old_string is empty: give the text to replace")
	}
	from, to := withLF(edit.Old), withLF(edit.New)
	places := find(text, from, !edit.All)
	spans, orMore := firstOf(places), " or more"
	if len(spans) < maxCounted {
		if len(spans) == 0 && len(text) <= maxLooseBytes {
			spans = findLoosely(text, from)
		}
		places, orMore = slices.Values(spans), ""
	}
	switch {
	case len(spans) == 0:
		return fmt.Errorf("old_string was not found%s", nearMiss(text, from))
	case len(spans) > 1 && !edit.All:
		return fmt.Errorf("old_string occurs %d times%s (lines %s): include more of the text around it, or set replace_all",
			len(spans), orMore, lineNumbers(text, spans))
	}
	start := spans[0][0]
	out := make([]byte, 0, spans[len(spans)-1][1]-start+len(to))
	done, lineEnd, ending := start, -1, ""
	for span := range places {
		if span[0] > lineEnd {
			lineEnd, ending = endingAt(text, span[0])
		}
		replacement, err := restyle(string(text[span[0]:span[1]]), from, to, ending)
		if err != nil {
			return err
		}
		out = append(append(out, text[done:span[0]]...), replacement...)
		if done = span[1]; start+len(out)+len(text)-done > maxEditBytes && len(out) > done-start {
			return fmt.Errorf("the file would grow beyond %d MiB", maxEditBytes>>20)
		}
	}
	r.replace(start, done, out)
	return nil
}

// rewrite returns text in the line endings of old, the content that it replaces.
func rewrite(old []byte, text string) ([]byte, error) {
	if isBinary(old) || strings.Contains(text, "\r") || !bytes.Contains(old, crlf) && utf8.Valid(old) {
		return []byte(text), nil
	}
	_, ending := endingAt(old, 0)
	raw := string(old)
	text, err := restyle(raw, withLF(strings.ToValidUTF8(raw, "\uFFFD")), text, ending)
	return []byte(text), err
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// find yields the start and end of each place where text holds want. Places
// that overlap make an edit ambiguous, but cannot all be replaced.
func find(text []byte, want string, overlapping bool) iter.Seq[[]int] {
	plain, needle, step := text, []byte(want), len(want)
	if strings.Contains(want, "\n") && bytes.Contains(text, crlf) {
		plain = bytes.ReplaceAll(text, crlf, newline)
	}
	if overlapping {
		step = 1
	}
	return func(yield func([]int) bool) {
		starts, ends := offsets{text: text}, offsets{text: text}
		for at := indexFrom(plain, needle, 0); at < len(plain); at = indexFrom(plain, needle, at+step) {
			span := []int{at, at + len(want)}
			if len(plain) != len(text) {
				span[0], span[1] = starts.of(span[0]), ends.of(span[1])
			}
			if !yield(span) {
				return
			}
		}
	}
}

func firstOf(places iter.Seq[[]int]) (spans [][]int) {
	for span := range places {
		if spans = append(spans, span); len(spans) == maxCounted {
			break
		}
	}
	return spans
}

// offsets maps rising offsets in the LF form of text back to text.
type offsets struct {
	text       []byte
	raw, plain int
}

func (o *offsets) of(plain int) int {
	for ; o.plain < plain; o.plain++ {
		if o.text[o.raw] == '\r' && bytes.HasPrefix(o.text[o.raw:], crlf) {
			o.raw++
		}
		o.raw++
	}
	return o.raw
}

// findLoosely is like find, but lets look-alikes stand for each other, U+FFFD
// for bytes that are not UTF-8, and lines end in blanks that want lacks.
func findLoosely(text []byte, want string) [][]int {
	// On a text that repeats itself, the search below takes as long as both lengths multiplied.
	if !bytes.Contains(skeleton(text), skeleton([]byte(want))) {
		return nil
	}
	var pattern strings.Builder
	for _, r := range want {
		group := slices.IndexFunc(lookAlikes, func(group string) bool { return strings.ContainsRune(group, r) })
		switch {
		case group >= 0:
			pattern.WriteString("[" + lookAlikes[group] + "]")
		case r == '\n':
			pattern.WriteString(`[ \t]*\r?\n`)
		case r == utf8.RuneError:
			pattern.WriteString(`\x{FFFD}+`)
		default:
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	loose, err := regexp.Compile(pattern.String())
	if err != nil {
		return nil
	}
	return loose.FindAllIndex(text, -1)
}

// skeleton drops every character that findLoosely is lenient about.
func skeleton(text []byte) []byte {
	lenient := strings.Join(lookAlikes, "") + "\uFFFD"
	return bytes.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(lenient, r) {
			return -1
		}
		return r
	}, text)
}

// endingAt finds the end of the line at offset, and the kind of ending in use there.
func endingAt(text []byte, offset int) (end int, ending string) {
	end = len(text)
	nearest := bytes.IndexByte(text[offset:], '\n')
	if nearest >= 0 {
		nearest += offset
		end = nearest
	} else {
		nearest = bytes.LastIndexByte(text, '\n')
	}
	if nearest > 0 && text[nearest-1] == '\r' {
		return end, "\r\n"
	}
	return end, "\n"
}

// restyle returns the bytes that replace raw, which was matched line for line
// by from. The lines that to shares with from keep their bytes. A new line
// ends like the one in its place or, failing that, with ending.
func restyle(raw, from, to, ending string) (string, error) {
	if raw == from && ending == "\n" {
		return to, nil
	}
	rawLines, toLines := strings.SplitAfter(raw, "\n"), strings.SplitAfter(to, "\n")
	lossy := !utf8.ValidString(raw)
	var out strings.Builder
	done := 0
	// [Diff] anchors on lines that occur once, and would count a repeated line between two changes as new.
	for _, change := range lcs.DiffLines(strings.SplitAfter(from, "\n"), toLines) {
		out.WriteString(strings.Join(rawLines[done:change.Start], ""))
		for i, line := range toLines[change.ReplStart:change.ReplEnd] {
			if lossy && strings.ContainsRune(line, utf8.RuneError) {
				return "", errors.New("U+FFFD in the new text would overwrite bytes that are not UTF-8: edit only the text around them")
			}
			if place := rawLines[min(change.Start+i, max(change.Start, change.End-1), len(rawLines)-1)]; strings.HasSuffix(place, "\n") {
				_, ending = endingAt([]byte(place), 0)
			}
			out.WriteString(strings.Replace(line, "\n", ending, 1))
		}
		done = change.End
	}
	out.WriteString(strings.Join(rawLines[done:], ""))
	return out.String(), nil
}

// nearMiss points at the one place that holds a line of want, if there is one,
// and quotes it, since that is often enough to try again without a read.
func nearMiss(text []byte, want string) string {
	lines := strings.Split(want, "\n")
	for _, line := range lines[:min(len(lines), 10)] {
		if line = strings.TrimSpace(line); line != "" && bytes.Count(text, []byte(line)) == 1 {
			at := bytes.Index(text, []byte(line))
			whole, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], newline)
			return fmt.Sprintf(", though part of it is on line %s, which reads %.200q: copy the text exactly, indentation included",
				lineNumbers(text, [][]int{{at}}), bytes.TrimSuffix(whole, []byte("\r")))
		}
	}
	return ": read the file again and copy the text exactly, without line numbers"
}

// lineNumbers lists the lines on which the first few spans start.
func lineNumbers(text []byte, spans [][]int) string {
	var numbers []string
	for _, span := range spans {
		if len(numbers) == 5 {
			return strings.Join(numbers, ", ") + " and more"
		}
		numbers = append(numbers, strconv.Itoa(1+bytes.Count(text[:span[0]], newline)))
	}
	return strings.Join(numbers, ", ")
}
