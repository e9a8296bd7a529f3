package files

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ErrTooMany means that a tree has more entries than the caller would take.
var ErrTooMany = errors.New("too many files")

// A survey is what a walk notes for [Root.Tree].
type survey struct {
	mu     sync.Mutex
	room   int
	stop   context.CancelCauseFunc
	passed []string
}

// Tree returns the absolute paths of the files, links and folders under the
// root, each folder before what it holds. passed has those that it left out or
// could not look into: ignored, unreadable, or among the paths in exclude.
// Past limit it stops with [ErrTooMany].
func (r Root) Tree(ctx context.Context, exclude []string, limit int) (paths, passed []string, err error) {
	scope := Scope{Dotfiles: true}
	for _, path := range exclude {
		scope.Exclude = append(scope.Exclude, quoteGlob(filepath.ToSlash(path)))
	}
	w, err := r.newWalk(ctx, scope)
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.survey = &survey{room: limit, stop: stop}
	if paths, err = w.list(ctx); ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	for i, path := range paths {
		paths[i] = w.place + path
	}
	return paths, w.survey.passed, err
}

// ReadResolved adds a file's content to a buffer. Its path is one that [Root.Tree] or [Resolve] gave.
func ReadResolved(into *bytes.Buffer, path string) error {
	f, err := openPlain(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = into.ReadFrom(f)
	return err
}

func (s *survey) pass(path string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passed = append(s.passed, strings.TrimSuffix(path, "/"))
}

func (s *survey) count(entries int) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.room -= entries; s.room < 0 {
		s.stop(ErrTooMany)
	}
}
