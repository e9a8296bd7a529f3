package extapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/dop251/goja"

	"glrs/core/mcp"
)

func mcpMembers() group {
	return group{"mcp": group{
		"connect": inSession(connectServer),
		"given": property(func(e *extension) any {
			if given := e.host.options.MCPServers; given != nil {
				return given
			}
			return fields{}
		}),
	}}
}

// servers are a host's MCP connections. They outlive a reload, so that an
// extension that asks for the same again gets the one that is running.
type servers struct {
	mu      sync.Mutex
	held    map[serverName]*heldServer
	closed  bool
	closing sync.WaitGroup
}

type serverName struct{ extension, server string }

type heldServer struct {
	*mcp.Share
	owner *extension
}

func (s *servers) connect(owner *extension, server string, config mcp.Config) *mcp.Share {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := serverName{owner.name, server}
	var vacated chan struct{}
	if held := s.held[name]; held != nil && held.Serves(config) {
		held.owner = owner
		return held.Share
	} else if held != nil {
		vacated = s.release(name)
	}
	if s.held == nil {
		s.held = map[serverName]*heldServer{}
	}
	fresh := mcp.Join(config, vacated)
	if s.held[name] = (&heldServer{fresh, owner}); s.closed {
		s.release(name)
	}
	return fresh
}

// release closes a server, under the lock.
func (s *servers) release(name serverName) (stopped chan struct{}) {
	stopped = s.held[name].Leave()
	delete(s.held, name)
	s.closing.Go(func() { <-stopped })
	return stopped
}

func (s *servers) releaseIf(unwanted func(*heldServer) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, held := range s.held {
		if unwanted(held) {
			s.release(name)
		}
	}
}

// sweep closes the servers that no extension asked for again after a reload.
func (s *servers) sweep(current *suite) {
	s.releaseIf(func(held *heldServer) bool { return !slices.Contains(current.all(), held.owner) })
}

// close ends every server, and waits for their processes.
func (s *servers) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.releaseIf(func(*heldServer) bool { return true })
	s.closing.Wait()
}

func connectServer(c call) any {
	var config mcp.Config
	c.arg(1, "server").decode(&config)
	if (config.Command == "") == (config.URL == "") {
		c.arg(1, "server").mustBe("an object with either a command or a url")
	}
	if config.URL == "" {
		config.Dir = c.root().Abs(config.Dir)
	}
	// A login belongs to an address, so that no other server gets it by taking the name.
	config.TokenFile = c.secretNamed(fmt.Sprintf("login-%.16x", sha256.Sum256([]byte(config.URL))))
	onChange := c.arg(2, "onChange").function()
	server := c.host.servers.connect(c.extension, c.arg(0, "name").str(), config)
	server.Watch(onChange.coalesced())

	return group{
		"state":     method(func(call) any { return server.State() }),
		"log":       method(func(call) any { return server.Log() }),
		"reconnect": method(func(call) any { server.Reconnect(); return nil }),
		"logout":    method(func(c call) any { c.check(server.Logout()); return nil }),
		"close": method(func(c call) any {
			c.host.servers.releaseIf(func(held *heldServer) bool { return held.Share == server })
			return nil
		}),
		"settled": method(func(c call) any {
			return c.request(c.arg(0, "options"), func(ctx context.Context) (any, error) { return nil, server.Settled(ctx) })
		}),
		"call": method(func(c call) any {
			tool, input, options := c.arg(0, "tool").str(), c.arg(1, "input").object().json(), c.arg(2, "options")
			progress := options.field("onProgress").listener()
			return c.request(options, func(ctx context.Context) (any, error) { return server.Call(ctx, tool, input, progress) })
		}),
		"resources": method(func(c call) any {
			return c.request(c.arg(0, "options"), func(ctx context.Context) (any, error) { return server.Resources(ctx) })
		}),
		"read": method(func(c call) any {
			uri := c.arg(0, "uri").str()
			return c.request(c.arg(1, "options"), func(ctx context.Context) (any, error) { return server.Read(ctx, uri) })
		}),
		"login": method(func(c call) any {
			options := c.arg(0, "options")
			login := loginOf(options)
			return c.request(options, func(ctx context.Context) (any, error) { return nil, server.Login(ctx, login) })
		}),
	}.bind(c.extension, c.member+"()")
}

// request is cancellable for work that the host need not wait for before it exits.
func (c call) request(options arg, work func(context.Context) (any, error)) goja.Value {
	ctx, cancel := c.rt.ContextOf(options.field("signal").Value)
	return c.rt.Async(func(context.Context) (any, error) {
		defer cancel()
		return work(ctx)
	})
}

func loginOf(options arg) (login mcp.Login) {
	options.decode(&login)
	visit := options.field("visit").function()
	login.Visit = func(ctx context.Context, page string) (params map[string]string, err error) {
		err = visit.ext.scope.Call(ctx, func() (goja.Value, error) {
			result, err := visit.now(page)
			return result.Value, err
		}, func(v goja.Value) error {
			visit.result(v).decode(&params)
			return nil
		})
		return params, err
	}
	return login
}
