package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// There is text that the parser and bash read differently, so that the two could
// see different commands in it. All such text has a Problem.

const continued = "\\\n"

func (r *reader) doubt(found bool, problem string) {
	if found && r.Problem == "" {
		r.Problem = problem
	}
}

func (r *reader) checkText() {
	r.doubt(strings.ContainsAny(r.text, "\r\x00"), "it holds a carriage return or a NUL")
	r.doubt(strings.Contains(r.text, "$"+continued) || strings.Contains(r.text, `\\`+continued) || strings.HasSuffix(r.text, `\`),
		"a backslash ends a line at an odd place")
	for line := range strings.Lines(strings.ReplaceAll(r.text, continued, "\x00")) {
		if joined := strings.ReplaceAll(line, "\x00", ""); joined != line {
			r.doubt(slices.Contains(r.delimiters, strings.Trim(joined, "\t\n")), "the end of a here-document is spread over lines")
		}
	}
}

func (r *reader) checkAssign(assign *syntax.Assign) {
	indexed := assign.Index != nil
	if assign.Array != nil {
		indexed = indexed || slices.ContainsFunc(assign.Array.Elems, func(e *syntax.ArrayElem) bool { return e.Index != nil })
		// To bash the word goes on, so that a # there starts no comment.
		next := r.text[min(int(assign.Array.End().Offset()), len(r.text)):]
		r.doubt(next != "" && !strings.Contains(" \t\n;&|)", next[:1]), "text follows an array with no space between")
	}
	// Bash evaluates a subscript once its quotes are gone.
	r.doubt(indexed && strings.ContainsAny(r.source(assign), "'\\"), "an assignment has a subscript and quoted text")
}

// checkDocument makes sure that a here-document ends where bash would end it: at
// the first line that is its delimiter, whatever expansions the body holds.
func (r *reader) checkDocument(redir *syntax.Redirect) {
	delimiter := r.word(redir.Word, nil).Text
	r.delimiters = append(r.delimiters, delimiter)
	if redir.Hdoc == nil {
		return
	}
	at, end := int(redir.Hdoc.Pos().Offset()), int(redir.Hdoc.End().Offset())
	nested := strings.Contains(r.text[:min(at, len(r.text))], "(")
	for line := range strings.Lines(r.text[min(at, len(r.text)):]) {
		at += len(line)
		if line = strings.TrimSuffix(line, "\n"); redir.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		// Inside $( ), bash also takes the delimiter with a ")" later on its line.
		closes := line == delimiter || strings.HasPrefix(line, delimiter) && strings.Contains(line, ")") && nested
		if closes || at > end {
			r.doubt(!closes || at < end, "it is unclear where a here-document ends")
			return
		}
	}
}
