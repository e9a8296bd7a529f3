package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// handshakeVersion is the last version of the protocol that opens with `initialize`.
	// It is tried first: many servers stop at any other first message.
	handshakeVersion = "2025-11-25"
	// maxMessage is the size of the largest message that a server may send.
	maxMessage = 32 << 20
	// farewell is how long a server has to take its leave.
	farewell = time.Second
)

// A link is one session, and the process behind it if there is one.
type link struct {
	session *sdk.ClientSession
	process *process
}

// dial opens a session by the first way that the server takes.
func (s *Server) dial(ctx context.Context, client *sdk.Client) (*link, error) {
	l, err := s.open(ctx, client, handshakeVersion, s.config.SSE)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused && !unreachable(err) {
		if newer, err := s.open(ctx, client, "", s.config.SSE); err == nil {
			return newer, nil
		}
	}
	if err != nil && s.remote != nil && !s.config.SSE && !unreachable(err) {
		if older, err := s.open(ctx, client, handshakeVersion, true); err == nil || errors.Is(err, errLogin) {
			return older, err
		}
	}
	return l, err
}

// unreachable reports whether another way of speaking would fail in the same way.
func unreachable(err error) bool {
	_, network := errors.AsType[*url.Error](err)
	_, exited := errors.AsType[exitError](err)
	return network || exited || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

func (s *Server) open(ctx context.Context, client *sdk.Client, version string, sse bool) (l *link, err error) {
	l = &link{}
	var transport sdk.Transport
	switch web := (&http.Client{Transport: s.remote}); {
	case s.remote == nil:
		if l.process, err = start(s.config, &s.log); err != nil {
			return nil, err
		}
		// A write to a process that does not read ends only with the process.
		defer context.AfterFunc(ctx, l.process.stop)()
		transport = &sdk.IOTransport{Reader: l.process.messages, Writer: l.process.stdin, MaxLineLength: maxMessage}
	case sse:
		transport = &sdk.SSEClientTransport{Endpoint: s.config.URL, HTTPClient: web, MaxEventSize: maxMessage}
	default:
		transport = &sdk.StreamableClientTransport{Endpoint: s.config.URL, HTTPClient: web, MaxEventSize: maxMessage}
	}
	if l.session, err = client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version}); err == nil {
		return l, nil
	}
	defer l.close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, l.blame(err)
}

// blame replaces the error of a broken pipe with the exit that broke it.
func (l *link) blame(err error) error {
	_, answered := errors.AsType[*jsonrpc.Error](err)
	if l.process == nil || answered || unreachable(err) || overLimit(err) {
		return err
	}
	select {
	case <-l.process.exited:
		return l.process.exit
	case <-time.After(farewell):
		return err
	}
}

func (l *link) close() {
	if l.process != nil {
		l.process.stop()
	}
	if l.session == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = l.session.Close() // Nothing more is wanted of it.
	}()
	select {
	case <-closed:
	case <-time.After(farewell):
	}
}

// explain words an error for the user and the model. A URL's path and query may hold a key.
func (s *Server) explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not answer within %.0f s", answerTimeout.Seconds())
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	if s.remote != nil && strings.Contains(err.Error(), s.config.URL) {
		return errors.New(strings.ReplaceAll(err.Error(), s.config.URL, "its URL"))
	}
	return err
}
