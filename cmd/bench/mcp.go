//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core/mcp/mcptest"
	"glrs/core/model/scripted"
)

func mcpCalls(ctx context.Context, t *trial) (figures, error) {
	const tools, calls = 500, 200
	server := mcptest.New()
	mcptest.AddWidgets(server, tools)
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	if err := writeFile(filepath.Join(t.repo, ".glrs/config.json"), fmt.Sprintf(`{"mcpServers": {"s": {"url": %q}}}`, web.URL)); err != nil {
		return nil, err
	}
	step, err := scripted.Parse(fmt.Appendf(nil,
		`{"calls": [{"name": "mcp_call", "input": {"name": "mcp__s__widget_{{n}}"}}], "repeat": %d}`, calls))
	if err != nil {
		return nil, err
	}
	o, err := t.converse(ctx, append([]string{"--trust"}, t.unguarded...), step[0], scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	return o.figures, holdsAll(o.requests[len(o.requests)-1], "widget_%d got", 1, calls)
}
