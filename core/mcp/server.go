// Package mcp holds connections to Model Context Protocol servers.
//
// [Connect] returns a [Server] at once and connects in the background. Its
// [State] says how far that has come and which tools there are. A call to a
// server that has gone away connects again first. [Server.Close] ends all the
// processes that the server started. [Join] does the same with a connection that
// the conversations of a process have in common.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// answerTimeout is how long a server has to start, or to list its tools.
const answerTimeout = time.Minute

// A Config says how to reach a server: by Command or by URL.
type Config struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Env is added to the few variables that every server inherits.
	Env map[string]string `json:"env"`
	Dir string            `json:"cwd"`

	URL string `json:"url"`
	// SSE skips streamable HTTP, which is otherwise tried first.
	SSE     bool              `json:"sse"`
	Headers map[string]string `json:"headers"`
	// TokenFile keeps the OAuth login.
	TokenFile string `json:"-"`
}

// Status is how a connection stands.
type Status string

// The statuses. An Unauthorized server waits for [Server.Login].
const (
	Connecting   Status = "connecting"
	Connected    Status = "connected"
	Unauthorized Status = "unauthorized"
	Failed       Status = "failed"
)

// State is what is known of a server. What it offers outlasts a lost connection.
type State struct {
	Status       Status `json:"status"`
	Error        string `json:"error,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	Resources    bool   `json:"resources"`
	// Tools are in name order.
	Tools []Tool `json:"tools"`
	// Prompts are as the server lists them.
	Prompts []Prompt `json:"prompts,omitempty"`
}

// A Server is one connection. It is safe from any goroutine.
type Server struct {
	config Config
	remote *remote // nil for a command
	log    tail

	mu       sync.Mutex
	state    State
	session  *sdk.ClientSession
	stale    bool              // the tools have changed, and are not listed yet
	moved    chan struct{}     // closed, and replaced, at each change
	shares   map[*Share]func() // and what each has called at a change
	stop     context.CancelFunc
	stopped  chan struct{}
	closed   bool
	progress map[string]func(string) // by the token of a call under way
}

// Connect starts connecting, once the channel after is closed, if it is not nil.
func Connect(config Config, after chan struct{}) *Server {
	s := &Server{
		config: config, state: State{Tools: []Tool{}}, moved: make(chan struct{}),
		stop: func() {}, stopped: after, progress: map[string]func(string){}, shares: map[*Share]func(){},
	}
	if config.Command == "" {
		s.remote = &remote{config: config}
	}
	s.Reconnect()
	return s
}

// Serves reports whether the server was connected with this very config.
func (s *Server) Serves(config Config) bool { return reflect.DeepEqual(s.config, config) }

// State returns how the server stands now.
func (s *Server) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Log returns the end of what the server's process printed beside its messages.
func (s *Server) Log() string { return s.log.String() }

// Settled waits until the server is no longer connecting or listing its tools.
func (s *Server) Settled(ctx context.Context) error {
	for {
		s.mu.Lock()
		settled, moved := s.state.Status != Connecting && !s.stale, s.moved
		s.mu.Unlock()
		if settled {
			return nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Reconnect ends the connection, if there is one, and then makes a new one.
func (s *Server) Reconnect() {
	s.change(context.Background(), s.restart)
}

// restart is Reconnect, under the lock.
func (s *Server) restart() {
	if s.closed {
		return
	}
	s.stop()
	ctx, stop := context.WithCancel(context.Background())
	previous, stopped := s.stopped, make(chan struct{})
	s.stop, s.stopped = stop, stopped
	s.state.Status, s.state.Error, s.session, s.stale = Connecting, "", nil, false
	go func() {
		defer close(stopped)
		if previous != nil {
			<-previous // it may hold a port or a lock
		}
		if ctx.Err() == nil {
			err := s.serve(ctx)
			s.change(ctx, func() { s.fail(err) })
		}
	}()
}

// Close ends the connection for good. The channel is closed once nothing is left of it.
func (s *Server) Close() (stopped chan struct{}) {
	s.change(context.Background(), func() {
		s.stop()
		s.closed, stopped = true, s.stopped
		s.fail(errors.New("the connection was closed"))
	})
	return stopped
}

func (s *Server) fail(err error) {
	s.state.Status, s.state.Error, s.session, s.stale = Failed, s.explain(err).Error(), nil, false
	if errors.Is(err, errLogin) {
		s.state.Status = Unauthorized
	}
}

// change runs f under the lock, unless ctx, and with it that connection, has ended.
func (s *Server) change(ctx context.Context, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	before := s.state
	f()
	if !reflect.DeepEqual(before, s.state) {
		for _, onChange := range s.shares {
			onChange()
		}
	}
	close(s.moved)
	s.moved = make(chan struct{})
}

// serve connects, keeps the tools up to date, and returns why the connection ended.
func (s *Server) serve(ctx context.Context) error {
	relist := make(chan struct{}, 1)
	client := sdk.NewClient(&sdk.Implementation{Name: "glrs", Version: "1"}, &sdk.ClientOptions{
		// Roots are not offered: some servers let them replace the folders that the user named.
		Capabilities: &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			s.change(ctx, func() {
				s.stale = s.state.Status == Connected
				select {
				case relist <- struct{}{}:
				default:
				}
			})
		},
		ProgressNotificationHandler: s.reportProgress,
	})
	starting, cancel := patience(ctx)
	defer cancel()
	l, err := s.dial(starting, client)
	if err != nil {
		return err
	}
	defer l.close()
	ended := make(chan error, 1)
	go func() { ended <- l.session.Wait() }()

	for {
		tools, err := listTools(ctx, l.session)
		if err != nil {
			return l.blame(fmt.Errorf("listing its tools: %w", err))
		}
		about, prompts := l.session.InitializeResult(), listPrompts(ctx, l.session)
		s.change(ctx, func() {
			s.session, s.stale = l.session, len(relist) > 0
			s.state = State{
				Status: Connected, Instructions: about.Instructions, Tools: tools, Prompts: prompts,
				Resources: about.Capabilities != nil && about.Capabilities.Resources != nil,
			}
		})
		select {
		case <-relist:
		case err := <-ended:
			if err == nil {
				err = errors.New("it closed the connection")
			}
			return l.blame(err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func patience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, answerTimeout)
}
