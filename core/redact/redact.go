// Package redact masks secrets in text and in JSON, in time that grows with
// the input. It knows no secret itself: [Rules] say what to look for. [New] compiles
// them into a [Redactor], whose Text and JSON return the masked bytes.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"glrs/core/text"
)

// Marker stands where a secret was.
const Marker = "<redacted>"

// Rules list what to mask.
type Rules struct {
	// Values are masked wherever they stand.
	Values []string `json:"values"`
	Shapes []Shape  `json:"shapes"`
	// Fields is an RE2 expression for the JSON keys whose strings are masked whole.
	Fields string `json:"fields"`
}

// A Shape is a secret that is known by its look. Searching for the literal
// start is what keeps a large input quick.
type Shape struct {
	// Start is found in any letter case.
	Start string `json:"start"`
	// Word asks that no letter or digit comes before Start.
	Word bool `json:"word"`
	// Pattern is an RE2 expression that must match from the first byte of Start.
	// Its first group is masked, or else all of it.
	Pattern string `json:"pattern"`
}

// A Redactor applies rules. A nil one masks nothing.
type Redactor struct {
	values [][]byte
	shapes []shape
	fields *regexp.Regexp
}

type shape struct {
	start   []byte
	word    bool
	pattern *regexp.Regexp
}

// New compiles rules.
func New(rules Rules) (_ *Redactor, err error) {
	r := &Redactor{}
	for _, value := range rules.Values {
		if value != "" {
			r.values = append(r.values, []byte(value))
		}
	}
	for _, s := range rules.Shapes {
		pattern, err := regexp.Compile(`^(?:` + s.Pattern + `)`)
		if err != nil {
			return nil, err
		} else if s.Start == "" {
			return nil, fmt.Errorf("the shape %s needs a start", s.Pattern)
		}
		r.shapes = append(r.shapes, shape{lower([]byte(s.Start)), s.Word, pattern})
	}
	if rules.Fields != "" {
		r.fields, err = regexp.Compile(rules.Fields)
	}
	return r, err
}

// overlap is how much of the end of one match is searched for the start of the next.
const overlap = 32

type span struct{ from, to int }

// Text masks the secrets in text. Those that overlap get one marker.
func (r *Redactor) Text(text []byte) []byte {
	spans := r.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	masked, done := make([]byte, 0, len(text)), 0
	for _, s := range spans {
		if s.from >= done {
			masked = append(append(masked, text[done:s.from]...), Marker...)
		}
		done = max(done, s.to)
	}
	return append(masked, text[done:]...)
}

func (r *Redactor) find(text []byte) (spans []span) {
	if r == nil {
		return nil
	}
	for _, value := range r.values {
		for at := index(text, value, 0); at >= 0; at = index(text, value, at+len(value)) {
			spans = append(spans, span{at, at + len(value)})
		}
	}
	lowered := lower(text)
	for _, s := range r.shapes {
		for at := index(lowered, s.start, 0); at >= 0; at = index(lowered, s.start, at+1) {
			if s.word && !startsWord(lowered, at) {
				continue
			}
			if found := s.pattern.FindSubmatchIndex(text[at:]); found != nil {
				if len(found) > 2 && found[2] >= 0 {
					found = found[2:]
				}
				spans = append(spans, span{at + found[0], at + found[1]})
				at += max(found[1]-overlap, 0)
			}
		}
	}
	return spans
}

func index(text, part []byte, from int) int {
	if i := bytes.Index(text[from:], part); i >= 0 {
		return from + i
	}
	return -1
}

// startsWord also says yes after an escape such as \n or %20, or a colour code.
func startsWord(lowered []byte, at int) bool {
	if at == 0 {
		return true
	}
	c, near := lowered[at-1], lowered[max(at-8, 0):at]
	return (c < 'a' || c > 'z') && (c < '0' || c > '9') || bytes.ContainsAny(near, "\\%\x1b") || c == 'm' && bytes.ContainsAny(near, "[;")
}

// lower changes ASCII letters only, so that every byte keeps its place.
func lower(text []byte) []byte {
	lowered := make([]byte, len(text))
	for i, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		lowered[i] = c
	}
	return lowered
}

// JSON masks the secrets in each string of valid, compact JSON, however it is
// escaped. The result is valid too.
func (r *Redactor) JSON(data []byte) []byte {
	if r == nil {
		return data
	}
	masked, secretField := make([]byte, 0, len(data)), false
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(masked, data...)
		}
		end := start + 1
		for ; data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		literal, text := data[start:end+1], data[start+1:end]
		if bytes.IndexByte(text, '\\') >= 0 {
			var unquoted string
			_ = json.Unmarshal(literal, &unquoted) // it is valid
			text = []byte(unquoted)
		}
		// A field's string follows its colon, or is the first of its list.
		if gap := string(data[:start]); secretField && (gap == ":" || gap == ":[") {
			literal = quote([]byte(Marker))
		} else if clean := r.Text(text); !bytes.Equal(clean, text) {
			literal = quote(clean)
		}
		masked, data = append(append(masked, data[:start]...), literal...), data[end+1:]
		secretField = r.fields != nil && bytes.HasPrefix(data, []byte(":")) && r.fields.Match(text)
	}
}

func quote(s []byte) []byte {
	quoted, _ := text.JSON(string(s)) // a string cannot fail
	return quoted
}
