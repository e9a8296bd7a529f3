package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glrs/core/schema"
	"glrs/core/text"
)

// The limits of a config file. The second bounds how deep it can nest.
const (
	maxSize     = 1 << 20
	maxBrackets = 10_000
)

// A Scope says whose a config file is.
type Scope string

// The scopes, from the one that yields to the one that wins.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// A Layer is one config file.
type Layer struct {
	File  string
	Scope Scope
	// Trusted is false for a project's file that may set only harmless keys.
	Trusted bool
	// Digest identifies what the file says, whatever its layout and comments.
	Digest string

	source []byte
	marked bool // the file has a byte order mark, which source lacks
	tree   hujson.Value
	values map[string]any
}

// An Error is a fault in the config, which the user must mend.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// readLayer reads and checks a file. It returns nil if there is none.
func readLayer(file string, scope Scope) (*Layer, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, &Error{err}
	case err != nil:
		return nil, nil
	case !info.Mode().IsRegular() || info.Size() > maxSize:
		return nil, &Error{fmt.Errorf("%s: a config must be a regular file of at most 1 MiB", file)}
	}
	raw, err := os.ReadFile(file)
	var source []byte
	if err == nil {
		source, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	if err != nil {
		return nil, &Error{err}
	}
	l := &Layer{File: file, Scope: scope, Trusted: scope == User, marked: !bytes.Equal(raw, source)}
	// Only LF ends a comment for hujson, so after a CR alone the settings would be lost in it.
	l.source = []byte(strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(string(source)))
	if err := l.parse(); err != nil {
		return nil, err
	}
	return l, l.Check("", builtinSchema())
}

func (l *Layer) parse() error {
	if bytes.Count(l.source, []byte("{"))+bytes.Count(l.source, []byte("[")) > maxBrackets {
		return &Error{fmt.Errorf("%s: a config may hold at most %d objects and lists", l.File, maxBrackets)}
	}
	// The added newline ends a last comment.
	tree, err := hujson.Parse(slices.Concat(l.source, []byte("\n")))
	if err != nil {
		// A file of only comments sets nothing.
		if empty, emptyErr := hujson.Parse(slices.Concat(l.source, []byte("\n{}"))); emptyErr == nil {
			tree, err = empty, nil
		}
	}
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return &Error{fmt.Errorf("%s:%d:%d: %w", l.File, line, column, errors.Unwrap(err))}
	}
	l.tree = tree
	if _, ok := tree.Value.(*hujson.Object); !ok {
		return l.errorAt(tree.StartOffset, errors.New("the config must be a JSON object"))
	}
	minimal := tree.Clone()
	minimal.Minimize()
	l.Digest = fmt.Sprintf("%x", sha256.Sum256(minimal.Pack()))
	return nil
}

// Sets reports whether the file has a top-level key, in any letter case.
func (l *Layer) Sets(key string) bool {
	return slices.ContainsFunc(l.tree.Value.(*hujson.Object).Members, func(member hujson.ObjectMember) bool {
		return strings.EqualFold(nameOf(member), key)
	})
}

// Check validates a top-level key, or with "" the whole file. Keys that differ
// from the schema's only in letter case are read as the schema's.
func (l *Layer) Check(key string, s *schema.Schema) error {
	pointer := ""
	if key != "" {
		pointer = "/" + key
		for i, member := range l.tree.Value.(*hujson.Object).Members {
			if strings.EqualFold(nameOf(member), key) {
				l.tree.Value.(*hujson.Object).Members[i].Name.Value = hujson.String(key)
			}
		}
	}
	part := l.tree.Find(pointer)
	if part == nil {
		return nil
	}
	if err := l.settleKeys(*part, s); err != nil {
		return err
	}
	standard := l.tree.Clone()
	standard.Standardize()
	l.values = nil
	if err := json.Unmarshal(standard.Pack(), &l.values); err != nil {
		return l.errorAt(part.StartOffset, err)
	}
	var value any = l.values
	if key != "" {
		value = l.values[key]
	}
	err := s.Check(value)
	var problems schema.Problems
	if !errors.As(err, &problems) {
		return err
	}
	problem := problems[0]
	problem.Pointer, _ = url.PathUnescape(pointer + problem.Pointer)
	if found := l.tree.Find(problem.Pointer); found != nil {
		part = found
	}
	// Providers' options are not quoted, since they hold keys.
	if literal, ok := part.Value.(hujson.Literal); ok && !strings.Contains(strings.ToLower(problem.Pointer), "options") {
		problem.Message += fmt.Sprintf(" (it is %s)", text.Clip(string(literal), 60))
	}
	return l.errorAt(part.StartOffset, problem)
}

func (l *Layer) errorAt(offset int, err error) error {
	line := 1 + bytes.Count(l.source[:min(offset, len(l.source))], []byte("\n"))
	return &Error{fmt.Errorf("%s:%d: %w", l.File, line, err)}
}

func nameOf(member hujson.ObjectMember) string {
	return member.Name.Value.(hujson.Literal).String()
}
