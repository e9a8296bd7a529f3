// Package scripted is a model server on loopback that answers from a script,
// for tests and benchmarks.
//
//	server := scripted.Start(
//		scripted.Reply{Calls: []scripted.Call{{Name: "bash", Input: map[string]any{"command": "ls"}}}},
//		scripted.Reply{Text: "done"},
//	)
//	defer server.Close()
//
// Point a provider's api at server.URL. Each request gets the first reply that
// matches it and is not used up. Like a strict provider, the server answers 400
// to an invalid conversation; it does the same when the script has run out.
// The path chooses the protocol: Chat Completions, Responses, Anthropic Messages
// or Ollama's /api/chat. One script serves them all.
package scripted

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// A Server answers from a script. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	http *httptest.Server
	stop context.CancelFunc

	mu       sync.Mutex
	script   []*line
	requests []*Request
	// arrived is closed and replaced at each request.
	arrived chan struct{}
	last    *conversation
}

type line struct {
	Reply
	given int
}

// Start serves replies on a free loopback port.
func Start(replies ...Reply) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{stop: stop, arrived: make(chan struct{})}
	s.Add(replies...)
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		both, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		s.serve(both, w, r)
	}))
	s.URL = s.http.URL + "/v1"
	return s
}

// Add appends replies to the script.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reply := range replies {
		s.script = append(s.script, &line{Reply: reply})
	}
}

// Requests returns the model requests received so far, oldest first.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Wait returns the nth request, counting from 1, once it has arrived.
func (s *Server) Wait(ctx context.Context, n int) (*Request, error) {
	for {
		s.mu.Lock()
		requests, arrived := s.requests, s.arrived
		s.mu.Unlock()
		if len(requests) >= n {
			return requests[n-1], nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for request %d, with %d received: %w", n, len(requests), ctx.Err())
		}
	}
}

// Close ends open streams and stops the server.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

func (s *Server) serve(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	p, known := protocolAt(r.URL.Path)
	if !known || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	reply := s.take(p, &Request{URL: r.URL.String(), Header: r.Header, From: r.RemoteAddr, Time: time.Now()}, body.Bytes())
	pause(ctx, time.Now(), reply.DelayMs)

	w.Header().Set("Content-Type", "text/event-stream")
	lines := reply.Events
	if reply.Status != 0 || reply.Body != "" {
		w.Header().Set("Content-Type", "application/json")
		lines = nil
	} else if lines == nil {
		var end []string
		if lines, end = p.events(reply); !reply.Stall {
			lines = append(lines, end...)
		}
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	send(ctx, w, reply, lines)
}

// send ignores errors in writing, which only mean that the client has left.
func send(ctx context.Context, w http.ResponseWriter, reply Reply, lines []string) {
	out, start := bufio.NewWriterSize(w, 32<<10), time.Now()
	flush := func() {
		_ = out.Flush()
		_ = http.NewResponseController(w).Flush()
	}
	_, _ = out.WriteString(reply.Body)
	for i, line := range lines {
		_, _ = out.WriteString(line)
		_, _ = out.WriteString("\n\n")
		if reply.PaceMs > 0 {
			flush()
			pause(ctx, start, float64(i+1)*reply.PaceMs)
		}
	}
	_ = out.Flush()
	if reply.Stall {
		flush()
		<-ctx.Done()
	}
}

func pause(ctx context.Context, from time.Time, ms float64) {
	if wait := time.Until(from.Add(time.Duration(ms * float64(time.Millisecond)))); wait > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// take records req and picks its reply.
func (s *Server) take(p protocol, req *Request, body []byte) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	close(s.arrived)
	s.arrived = make(chan struct{})

	if req.Err = s.read(p, req, body); req.Err == nil {
		for _, l := range s.script {
			if (l.Repeat == Forever || l.given < max(l.Repeat, 1)) && l.answers(req, body) {
				l.given++
				return l.filled(l.given, len(s.requests), len(body))
			}
		}
		req.Err = errors.New("the script has no reply left for this request")
	}
	return Reply{Status: http.StatusBadRequest,
		Body: encode(object{"error": object{"type": "invalid_request_error", "message": req.Err.Error()}})}
}
