package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	// linger is how long output is awaited once the shell has exited.
	linger = 50 * time.Millisecond
	// maxNews bounds the text that one stream gives to one call of OnOutput.
	maxNews = 64 << 10
)

// buffers are as large as a pipe, so one read empties it.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// A stream reads the pipe that is a command's stdout or stderr.
type stream struct {
	input, pipe *os.File
	done        chan struct{}
	mask        mask
	capture     capture

	watched bool
	mu      sync.Mutex
	unseen  []byte
}

func openStream(limit int, watched bool, masked []secret) (*stream, error) {
	pipe, input, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot start bash: %w", err)
	}
	s := &stream{input: input, pipe: pipe, done: make(chan struct{}), watched: watched, mask: mask{secrets: masked}}
	s.capture.limit = cmp.Or(max(limit, 0), 1<<20)
	go s.read()
	return s, nil
}

func (s *stream) read() {
	defer s.pipe.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	var err error
	for err == nil {
		err = s.readOnce(buffer[:])
	}
	held := errors.Is(err, os.ErrDeadlineExceeded)
	if held {
		// On a busy machine the deadline can pass with the shell's last words unread.
		_ = s.pipe.SetReadDeadline(time.Now().Add(linger))
		_ = s.readOnce(buffer[:])
	}
	buffers.Put(buffer)
	s.add(s.mask.held)
	close(s.done)
	if held {
		// A background process has the pipe, and would die of writing to a closed one.
		_ = s.pipe.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, s.pipe)
	}
}

func (s *stream) readOnce(buffer []byte) error {
	n, err := s.pipe.Read(buffer)
	s.add(s.mask.pass(buffer[:n]))
	return err
}

func (s *stream) add(p []byte) {
	s.capture.add(p)
	if s.watched {
		s.mu.Lock()
		s.unseen = appendLatest(s.unseen, p, maxNews)
		s.mu.Unlock()
	}
}

// news returns the whole characters that arrived since the last call.
func (s *stream) news() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	whole := trimPartialEnd(s.unseen)
	text := string(latest(whole, maxNews))
	s.unseen = append(s.unseen[:0], s.unseen[len(whole):]...)
	return strings.ToValidUTF8(text, "\uFFFD")
}

// finish returns what was printed. Call it once the shell has exited.
func (s *stream) finish() Output {
	_ = s.input.Close()
	if err := s.pipe.SetReadDeadline(time.Now().Add(linger)); errors.Is(err, os.ErrNoDeadline) {
		defer time.AfterFunc(10*linger, func() { _ = s.pipe.Close() }).Stop()
	}
	<-s.done
	return s.capture.output()
}
