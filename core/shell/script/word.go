package script

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The limits of wildcards, past which a word is unknown: the folder entries
// that a script looks at, and the matches of one word.
const (
	maxListed  = 5000
	maxMatches = 300
)

// A Word is one argument.
type Word struct {
	// Text has quotes removed, and braces, ~ and $HOME expanded. Other
	// expansions and wildcards stand as written.
	Text string `json:"text"`
	// Source is the word as written, if that differs.
	Source string `json:"source,omitempty"`
	// Unknown is set if only running would tell its value.
	Unknown bool `json:"unknown,omitempty"`
	// Matches are what its wildcards stand for now.
	Matches []string `json:"matches,omitempty"`
}

// expand returns the arguments that a word becomes.
func (r *reader) expand(word *syntax.Word, dirs folders) (words []Word) {
	if braced := *word; syntax.SplitBraces(&braced) {
		for each, err := range expand.BracesSeq(nil, &braced) {
			if r.words++; err != nil || r.full() {
				r.words = maxWords + 1
				break
			}
			if w := r.word(each, dirs); w.Text != "" {
				words = append(words, w)
			}
		}
		return words
	}
	r.words++
	w := r.word(word, dirs)
	if source := r.source(word); source != w.Text {
		w.Source = source
	}
	return []Word{w}
}

// word reads one word that has no braces. Its wildcards are matched in dirs.
func (r *reader) word(word *syntax.Word, dirs folders) (w Word) {
	var text strings.Builder
	wild := false
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			// Bash also expands the ~ of an argument that looks like an assignment, as in dd if=~/a.
			if name, rest, ok := strings.Cut(value, "="); ok && i == 0 && syntax.ValidName(strings.TrimSuffix(name, "+")) {
				text.WriteString(name + "=")
				value, w.Unknown = rest, strings.Contains(rest, ":~")
			}
			if rest, ok := strings.CutPrefix(value, "~"); ok && i == 0 {
				if strings.HasPrefix(rest, "/") || rest == "" && r.endsTilde(word.Parts[1:]) {
					text.WriteString(r.home)
					value = rest
				} else {
					w.Unknown = true
				}
			}
			wild = wild || strings.ContainsAny(value, "*?[")
			text.WriteString(unescape(value, ""))
		case *syntax.SglQuoted:
			value := part.Value
			if part.Dollar {
				var err error
				value, err = expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}})
				w.Unknown = w.Unknown || err != nil
			}
			text.WriteString(value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				text.WriteString(r.quoted(inner, &w))
			}
		default:
			text.WriteString(r.quoted(part, &w))
		}
	}
	w.Text = text.String()
	r.expanded += len(w.Text)
	if wild && !w.Unknown && w.Text != "[" {
		r.match(word, dirs, &w)
		// Before bash 5.2, such a pattern also matches "..".
		for _, start := range []string{"/.*", "/.?", "/.["} {
			w.Unknown = w.Unknown || strings.Contains("/"+w.Text, start)
		}
	}
	return w
}

// endsTilde reports whether a "~" before these parts stands for the home folder.
func (r *reader) endsTilde(rest []syntax.WordPart) bool {
	if len(rest) == 0 {
		return true
	}
	next, ok := rest[0].(*syntax.Lit)
	return ok && strings.HasPrefix(next.Value, "/")
}

// quoted returns a part as it reads between double quotes, and marks w if it is unknown.
func (r *reader) quoted(part syntax.WordPart, w *Word) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, "$`\"\\")
	case *syntax.ParamExp:
		if r.variable(part) == "HOME" {
			return r.home
		}
	}
	w.Unknown = true
	return r.source(part)
}

// document reads the body of a here-document, which is nil when empty.
func (r *reader) document(body *syntax.Word) (w Word) {
	if body == nil {
		return w
	}
	var text strings.Builder
	for _, part := range body.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
		} else {
			text.WriteString(r.quoted(part, &w))
		}
	}
	w.Text = text.String()
	r.expanded += len(w.Text)
	return w
}

// variable returns the name in a plain $NAME or ${NAME}, and "" for any other expansion.
func (r *reader) variable(exp *syntax.ParamExp) string {
	if exp.Param == nil {
		return ""
	}
	name, source := exp.Param.Value, r.source(exp)
	if source == "$"+name || source == "${"+name+"}" {
		return name
	}
	return ""
}

// unescape drops the backslash before each of the given characters, or before any if none is given.
func unescape(text, only string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// match fills in what the wildcards of a word stand for.
func (r *reader) match(word *syntax.Word, dirs folders, w *Word) {
	for _, dir := range dirs {
		if dir == unknown {
			w.Unknown = true
			return
		}
		found, err := expand.Fields(&expand.Config{
			Env: expand.ListEnviron("HOME="+r.home, "PWD="+dir), ReadDir2: r.list, NullGlob: true,
		}, word)
		w.Matches = append(w.Matches, slices.DeleteFunc(found, func(path string) bool { return path == w.Text })...)
		if err != nil || r.listings < 0 || len(w.Matches) > maxMatches {
			w.Unknown, w.Matches = true, nil
			return
		}
	}
	if len(w.Matches) == 0 {
		w.Matches = nil
	}
}

// list is os.ReadDir within the script's allowance.
func (r *reader) list(dir string) ([]fs.DirEntry, error) {
	if r.listings--; r.listings < 0 {
		return nil, errors.New("too many files")
	}
	entries, err := os.ReadDir(dir)
	r.listings -= len(entries)
	return entries, err
}
