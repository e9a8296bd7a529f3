package extapi

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/dop251/goja"

	"glrs/core/mcp"
	"glrs/extapi/internal/arg"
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

func connectServer(c call) any {
	var config mcp.Config
	c.arg(1, "server").Decode(&config)
	if (config.Command == "") == (config.URL == "") {
		c.arg(1, "server").MustBe("an object with either a command or a url")
	}
	if config.URL == "" {
		config.Dir = c.root().Abs(config.Dir)
	}
	// A login belongs to an address, so that no other server gets it by taking the name.
	config.TokenFile = c.secretNamed(fmt.Sprintf("login-%.16x", sha256.Sum256([]byte(config.URL))))
	onChange := c.function(c.arg(2, "onChange"))
	server := c.host.servers.Connect(c.extension, c.Name+"/"+c.arg(0, "name").Str(), config)
	server.Watch(onChange.coalesced())

	return group{
		"state":     method(func(call) any { return server.State() }),
		"log":       method(func(call) any { return server.Log() }),
		"reconnect": method(func(call) any { server.Reconnect(); return nil }),
		"logout":    method(func(c call) any { c.check(server.Logout()); return nil }),
		"close":     method(func(c call) any { c.host.servers.Release(server); return nil }),
		"settled": method(func(c call) any {
			return c.request(c.arg(0, "options"), func(ctx context.Context) (any, error) { return nil, server.Settled(ctx) })
		}),
		"call": method(func(c call) any {
			tool, input, options := c.arg(0, "tool").Str(), c.arg(1, "input").Object().JSON(), c.arg(2, "options")
			progress := c.listener(options.Field("onProgress"))
			return c.request(options, func(ctx context.Context) (any, error) { return server.Call(ctx, tool, input, progress) })
		}),
		"resources": method(func(c call) any {
			return c.request(c.arg(0, "options"), func(ctx context.Context) (any, error) { return server.Resources(ctx) })
		}),
		"read": method(func(c call) any {
			uri := c.arg(0, "uri").Str()
			return c.request(c.arg(1, "options"), func(ctx context.Context) (any, error) { return server.Read(ctx, uri) })
		}),
		"prompt": method(func(c call) any {
			name, arguments := c.arg(0, "name").Str(), map[string]string{}
			c.arg(1, "args").Decode(&arguments)
			return c.request(c.arg(2, "options"), func(ctx context.Context) (any, error) { return server.Prompt(ctx, name, arguments) })
		}),
		"login": method(func(c call) any {
			options := c.arg(0, "options")
			login := loginOf(c, options)
			return c.request(options, func(ctx context.Context) (any, error) { return nil, server.Login(ctx, login) })
		}),
	}.bind(c.extension, c.member+"()")
}

func loginOf(c call, options arg.Value) (login mcp.Login) {
	options.Decode(&login)
	visit := c.function(options.Field("visit"))
	login.Visit = func(ctx context.Context, page string) (params map[string]string, err error) {
		err = visit.ext.scope.Call(ctx, func() (goja.Value, error) {
			result, err := visit.now(page)
			return result.Value, err
		}, func(v goja.Value) error {
			visit.result(v).Decode(&params)
			return nil
		})
		return params, err
	}
	return login
}
