package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxResources = 5000
	// relistWait is how long a result waits for the tools that its call has changed.
	relistWait = 2 * time.Second
)

// Call runs a tool. When ctx ends, the server is told to stop.
func (s *Server) Call(ctx context.Context, tool string, input json.RawMessage, onProgress func(string)) (Result, error) {
	token := rand.Text()
	s.mu.Lock()
	s.progress[token] = onProgress
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.progress, token)
	}()
	answer, err := ask(ctx, s, func(session *sdk.ClientSession) (*sdk.CallToolResult, error) {
		params := &sdk.CallToolParams{Name: tool, Arguments: input}
		params.SetProgressToken(token)
		return session.CallTool(ctx, params)
	})
	if err != nil {
		return Result{}, err
	}
	listing, cancel := context.WithTimeout(ctx, relistWait)
	defer cancel()
	_ = s.Settled(listing) // A slow list only comes a step later.
	return resultOf(answer), nil
}

func (s *Server) reportProgress(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
	s.mu.Lock()
	report := s.progress[fmt.Sprint(req.Params.ProgressToken)]
	s.mu.Unlock()
	if report == nil {
		return
	}
	done := fmt.Sprint(req.Params.Progress)
	if req.Params.Total > 0 {
		done += fmt.Sprint("/", req.Params.Total)
	}
	report(strings.TrimSpace(done + " " + req.Params.Message))
}

// A Resource is something that a server can read out. A template's URI has {parts} to fill in.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Resources lists the server's resources, the first 5,000 at most, and then its templates.
func (s *Server) Resources(ctx context.Context) ([]Resource, error) {
	return ask(ctx, s, func(session *sdk.ClientSession) ([]Resource, error) {
		all := []Resource{}
		for one, err := range withoutNulls(session.Resources(ctx, nil)) {
			if err != nil {
				return nil, err
			}
			if all = append(all, Resource{one.URI, one.Name, one.Description}); len(all) == maxResources {
				break
			}
		}
		for one, err := range withoutNulls(session.ResourceTemplates(ctx, nil)) {
			// Many servers with resources do not know this request.
			if err != nil || len(all) == 2*maxResources {
				break
			}
			all = append(all, Resource{one.URITemplate, one.Name, one.Description})
		}
		return all, nil
	})
}

// withoutNulls leaves out the nulls of a server's list, which the SDK hands on.
func withoutNulls[T any](list iter.Seq2[*T, error]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		list(func(item *T, err error) bool { return item == nil && err == nil || yield(item, err) })
	}
}

// Read fetches a resource.
func (s *Server) Read(ctx context.Context, uri string) (Result, error) {
	return ask(ctx, s, func(session *sdk.ClientSession) (Result, error) {
		answer, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
		if err != nil {
			return Result{}, err
		}
		var d draft
		for _, part := range answer.Contents {
			d.addResource(part, len(answer.Contents) > 1)
		}
		return d.result(), nil
	})
}

// ask makes a request on a live session. It is made twice only if the server
// had forgotten the session, and so cannot have acted on it.
func ask[T any](ctx context.Context, s *Server, request func(*sdk.ClientSession) (T, error)) (answer T, err error) {
	var session *sdk.ClientSession
	for range 2 {
		if session, err = s.live(ctx, session); err != nil {
			return answer, err
		}
		if answer, err = request(session); !errors.Is(err, sdk.ErrSessionMissing) {
			break
		}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return answer, err
	case errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, io.EOF):
		if s.drop(ctx, session); overLimit(err) {
			return answer, fmt.Errorf("its answer cannot be read: %w", s.explain(err))
		}
		return answer, errors.New("the connection ended during the call, which may or may not have taken effect")
	case errors.Is(err, errLogin):
		s.change(ctx, func() { s.state.Status, s.state.Error = Unauthorized, errLogin.Error() })
	}
	return answer, s.explain(err)
}

// drop keeps later calls off a session that has ended, ahead of the news of why it did.
func (s *Server) drop(ctx context.Context, ended *sdk.ClientSession) {
	s.change(ctx, func() {
		if s.session == ended {
			s.session = nil
		}
	})
}

// live returns a session other than the spent one, and connects again if there is none.
func (s *Server) live(ctx context.Context, spent *sdk.ClientSession) (*sdk.ClientSession, error) {
	var session *sdk.ClientSession
	s.change(ctx, func() {
		if s.state.Status == Connected && s.session != nil && s.session != spent {
			session = s.session
		} else if s.state.Status != Connecting {
			s.restart()
		}
	})
	if session != nil {
		return session, nil
	}
	if err := cmp.Or(ctx.Err(), s.Settled(ctx)); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session == nil {
		return nil, errors.New(cmp.Or(s.state.Error, "the connection has ended"))
	}
	return s.session, nil
}
