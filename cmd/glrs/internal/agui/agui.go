// Package agui serves web clients over AG-UI: `glrs api ag-ui`.
//
// A [Server] answers HTTP. Each thread of a client's is a [served.Conversation],
// and each request a run on it, answered with server-sent events. history.go
// squares the history that a run brings with the thread's log.
package agui

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi"
)

const (
	// maxBody has to hold a whole history, with its images.
	maxBody = 64 << 20
	// patience is how long a client may take to send its request, or to take an event.
	patience = 30 * time.Second
)

// Options say whom a server answers, and how much it holds.
type Options struct {
	Token string
	// Origins are the web pages that may call it.
	Origins []string
	// MaxThreads are open at once at most, and each closes after Idle without a run.
	MaxThreads int
	Idle       time.Duration
	Stderr     io.Writer
}

// A Server answers the runs of many threads.
type Server struct {
	options Options
	threads *threads
	info    object
}

type object = map[string]any

// New opens one conversation and closes it again, so that a fault in the config shows at once.
func New(ctx context.Context, setup served.Setup, options Options) (*Server, error) {
	trial := setup
	trial.NoSession = true
	c, err := trial.New()
	if err != nil {
		return nil, err
	}
	c.Agent.Subscribe(func(e core.Event) {
		if printed, ok := e.(core.Printed); ok {
			fmt.Fprint(options.Stderr, text.Plain(printed.Lines))
		}
	})
	_, err = c.Begin(ctx, nil)
	active, unusable := c.Model()
	if err = errors.Join(err, c.Close()); err != nil {
		return nil, err
	}
	if unusable != nil {
		return nil, &extapi.UsageError{Err: unusable}
	}
	return &Server{
		options: options, threads: newThreads(setup, c.Places.Root, options),
		info: object{"status": "ok", "provider": active.Provider, "model": active.ModelID},
	}, nil
}

// Serve answers requests until ctx ends, and then stops every run and closes every thread.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, object{"status": "ok"}) })
	routes.HandleFunc("GET /info", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, s.info) })
	routes.HandleFunc("POST /agents/{id}/run", s.run)
	server := &http.Server{
		Handler: s.guarded(routes), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: patience, WriteTimeout: 2 * patience, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	s.threads.closeAll()
	return err
}

// guarded lets through the requests that name this machine, come from no page or a named one, and have the token.
func (s *Server) guarded(next http.Handler) http.Handler {
	wanted := sha256.Sum256([]byte(s.options.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, origin := strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Header.Get("Origin")
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given := sha256.Sum256([]byte(strings.TrimSpace(token)))
		w.Header().Set("Vary", "Origin")
		named := slices.Contains(s.options.Origins, origin)
		if named {
			w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		switch {
		case host != "localhost" && !net.ParseIP(host).IsLoopback():
			refuse(w, http.StatusForbidden, fmt.Errorf("the Host is %q; call localhost or 127.0.0.1", r.Host))
		case origin != "" && !named:
			refuse(w, http.StatusForbidden, fmt.Errorf("pages of %q may not call this server; name it with --cors-origin", origin))
		case named && r.Method == http.MethodOptions:
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
			w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			w.Header().Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
		case r.URL.Path != "/health" && (subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 || !strings.EqualFold(scheme, "Bearer")):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, errors.New(`send the server's token as "Authorization: Bearer TOKEN"`))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) run(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("the body is over %d MiB", maxBody>>20))
		return
	}
	var in *input
	if err == nil {
		in, err = readInput(body)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	taken, err := s.threads.take(r.Context(), in.ThreadID)
	switch {
	case errors.Is(err, errRunning), errors.Is(err, session.ErrInUse):
		refuse(w, http.StatusConflict, err)
	case errors.Is(err, errFull):
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, err)
	case err != nil:
		refuse(w, http.StatusInternalServerError, err)
	default:
		defer s.threads.release(taken)
		taken.thread.run(r.Context(), in, newStream(w))
	}
}

func refuse(w http.ResponseWriter, status int, why error) {
	answer(w, status, object{"error": why.Error()})
}

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

// A stream is the response to a run. A write that fails ends the request's context.
type stream struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

func newStream(w http.ResponseWriter) *stream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	return &stream{w, http.NewResponseController(w)}
}

func (s *stream) emit(kind string, event object) {
	event["type"] = kind
	data, _ := json.Marshal(event) // events hold only plain data
	s.write("data: %s\n\n", data)
}

func (s *stream) write(format string, args ...any) {
	_ = s.control.SetWriteDeadline(time.Now().Add(patience))
	fmt.Fprintf(s.w, format, args...)
}

func (s *stream) flush() { _ = s.control.Flush() }
