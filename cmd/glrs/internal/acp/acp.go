// Package acp serves editors over the Agent Client Protocol: `glrs acp`.
//
// [Serve] answers one editor. Each of its sessions is a [served.Conversation],
// whose events updates.go and calls.go turn into the protocol's notifications.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/cmd/glrs/internal/served"
	"glrs/core/config"
	"glrs/core/session"
	"glrs/extapi"
)

// The codes of JSON-RPC errors.
const (
	invalidParams = -32602
	internalError = -32603
	notFound      = -32002
)

// page is how many sessions are listed at a time.
const page = 100

// An agent is glrs as one editor sees it.
type agent struct {
	setup   served.Setup
	version string
	stderr  io.Writer
	editor  *sdk.AgentSideConnection
	wire    *wire

	mu       sync.Mutex
	forms    bool // the editor can draw a form
	sessions map[sdk.SessionId]*conversation
	gone     bool
}

// Serve answers the editor until it leaves or ctx ends, and then closes every session.
func Serve(ctx context.Context, setup served.Setup, version string, in io.Reader, out, stderr io.Writer) error {
	a := &agent{setup: setup, version: version, stderr: stderr, sessions: map[sdk.SessionId]*conversation{}}
	w := newWire(out)
	a.wire = w
	a.editor = sdk.NewAgentSideConnection(a, w, w.sound)
	a.editor.SetLogger(slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	go w.sift(in)
	defer context.AfterFunc(ctx, w.hangUp)()
	<-a.editor.Done()

	a.mu.Lock()
	sessions := a.sessions
	a.sessions, a.gone = nil, true
	a.mu.Unlock()
	failures := make(chan error, len(sessions))
	for _, c := range sessions {
		go func() { failures <- c.close() }()
	}
	var err error
	for range sessions {
		err = errors.Join(err, <-failures)
	}
	w.drain()
	return err
}

func (a *agent) Initialize(_ context.Context, req sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	elicitation := req.ClientCapabilities.Elicitation
	a.forms = elicitation != nil && elicitation.Form != nil
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "glrs", Version: a.version},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, req sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	c, err := a.open(ctx, "", req.Cwd, req.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	return sdk.NewSessionResponse{SessionId: c.id, ConfigOptions: c.options(ctx)}, nil
}

func (a *agent) LoadSession(ctx context.Context, req sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	c, err := a.reopen(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	c.replay(c.Agent.Log().Entries().Before(c.past))
	return sdk.LoadSessionResponse{ConfigOptions: c.options(ctx)}, nil
}

func (a *agent) ResumeSession(ctx context.Context, req sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	c, err := a.reopen(ctx, req.SessionId, req.Cwd, req.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	return sdk.ResumeSessionResponse{ConfigOptions: c.options(ctx)}, nil
}

// reopen is open for a recorded session. One that is open here starts again, with these servers.
func (a *agent) reopen(ctx context.Context, id sdk.SessionId, cwd string, servers []sdk.McpServer) (*conversation, error) {
	if id == "" || a.setup.NoSession {
		return nil, unknown(id)
	}
	if c, err := a.find(id, true); err == nil {
		if err := c.close(); err != nil {
			return nil, failed(err)
		}
	}
	return a.open(ctx, id, cwd, servers)
}

// open starts a conversation. Its updates flow once the request of ctx has been
// answered, since an editor drops those of a session that it does not know yet.
func (a *agent) open(ctx context.Context, id sdk.SessionId, cwd string, servers []sdk.McpServer) (*conversation, error) {
	if !filepath.IsAbs(cwd) {
		return nil, sdk.NewRequestError(invalidParams, fmt.Sprintf("cwd must be an absolute path, and is %q", cwd), nil)
	}
	setup := a.setup
	setup.Dir, setup.Resume, setup.MCPServers = cwd, string(id), entriesOf(servers)
	opened, err := setup.New()
	if err != nil {
		return nil, failed(err)
	}
	c := newConversation(a, opened)
	if c.unasked, err = c.Begin(ctx, c); err != nil {
		return nil, failed(errors.Join(err, c.close()))
	}
	a.mu.Lock()
	gone := a.gone
	if !gone {
		a.sessions[c.id] = c
	}
	a.mu.Unlock()
	if gone {
		return nil, failed(errors.Join(context.Canceled, c.close()))
	}
	context.AfterFunc(ctx, c.follow)
	return c, nil
}

// entriesOf gives an editor's MCP servers the form that they have in the config.
func entriesOf(servers []sdk.McpServer) map[string]any {
	entries := map[string]any{}
	remote := func(kind, url string, given []sdk.HttpHeader) any {
		headers := map[string]string{}
		for _, header := range given {
			headers[header.Name] = header.Value
		}
		return map[string]any{"type": kind, "url": url, "headers": headers}
	}
	for _, server := range servers {
		switch {
		case server.Http != nil:
			entries[server.Http.Name] = remote("http", server.Http.Url, server.Http.Headers)
		case server.Sse != nil:
			entries[server.Sse.Name] = remote("sse", server.Sse.Url, server.Sse.Headers)
		case server.Stdio != nil:
			env := map[string]string{}
			for _, variable := range server.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			// As a list, a program's path may have spaces in it.
			entries[server.Stdio.Name] = map[string]any{"command": append([]string{server.Stdio.Command}, server.Stdio.Args...), "env": env}
		}
	}
	return entries
}

func (a *agent) find(id sdk.SessionId, forget bool) (*conversation, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := a.sessions[id]
	if c == nil {
		return nil, unknown(id)
	}
	if forget {
		delete(a.sessions, id)
	}
	return c, nil
}

func (a *agent) Prompt(ctx context.Context, req sdk.PromptRequest) (sdk.PromptResponse, error) {
	c, err := a.find(req.SessionId, false)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	in, err := inputOf(req.Prompt, c.Places.Root)
	if err != nil {
		return sdk.PromptResponse{}, sdk.NewRequestError(invalidParams, err.Error(), nil)
	}
	reason, err := c.prompt(ctx, in)
	return sdk.PromptResponse{StopReason: reason}, failed(err)
}

// Cancel is for a turn that an extension began. A prompt's own ends with its context.
func (a *agent) Cancel(_ context.Context, req sdk.CancelNotification) error {
	c, err := a.find(req.SessionId, false)
	if err == nil {
		c.Agent.Interrupt()
	}
	return err
}

func (a *agent) CloseSession(_ context.Context, req sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	c, err := a.find(req.SessionId, true)
	if err != nil {
		return sdk.CloseSessionResponse{}, err
	}
	return sdk.CloseSessionResponse{}, failed(c.close())
}

func (a *agent) ListSessions(_ context.Context, req sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	listed := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	places, err := config.Locate(valueOr(req.Cwd, "."))
	if err != nil {
		return listed, failed(err)
	}
	all, err := extapi.Sessions(places).List()
	if req.Cwd != nil {
		all = slices.DeleteFunc(all, func(l session.Listing) bool { return l.Root != places.Root })
	}
	from, wrong := strconv.ParseUint(valueOr(req.Cursor, "0"), 10, 30)
	if wrong != nil {
		return listed, sdk.NewRequestError(invalidParams, "the cursor is not one that glrs gave", nil)
	}
	if all = all[min(int(from), len(all)):]; len(all) > page {
		all, listed.NextCursor = all[:page], new(strconv.Itoa(int(from)+page))
	}
	for _, l := range all {
		listed.Sessions = append(listed.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(l.ID), Cwd: valueOr(req.Cwd, l.Root), Title: &l.Title,
			UpdatedAt: new(time.Unix(0, l.Written).UTC().Format(time.RFC3339)),
		})
	}
	return listed, failed(err)
}

func valueOr(given *string, fallback string) string {
	if given == nil {
		return fallback
	}
	return *given
}

func unknown(id sdk.SessionId) error {
	return sdk.NewRequestError(notFound, fmt.Sprintf("there is no session %q here; make or load one first", id), nil)
}

// failed puts the reason in an error's message, which is the part that editors show.
func failed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, session.ErrNotFound):
		return sdk.NewRequestError(notFound, err.Error(), nil)
	}
	return sdk.NewRequestError(internalError, err.Error(), nil)
}

// The SDK asks for these methods too. Initialize offers none of them.

func (*agent) Authenticate(context.Context, sdk.AuthenticateRequest) (none sdk.AuthenticateResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (*agent) Logout(context.Context, sdk.LogoutRequest) (none sdk.LogoutResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*agent) DeleteSession(context.Context, sdk.DeleteSessionRequest) (none sdk.DeleteSessionResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (*agent) SetSessionMode(context.Context, sdk.SetSessionModeRequest) (none sdk.SetSessionModeResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetMode)
}
