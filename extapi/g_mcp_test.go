package extapi

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core"
	"glrs/core/mcp/mcptest"
	"glrs/core/text"
)

func TestASurfaceBringsItsOwnServers(t *testing.T) {
	const literal = "${NOT_A_VARIABLE}"
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		if key := r.Header.Get("Key"); key != literal {
			t.Errorf("the header is %q", key)
		}
		return mcptest.New()
	}, nil))
	defer web.Close()
	freshHome(t)
	h, err := New(Options{Dir: t.TempDir(), Mode: Interactive, NoSession: true, MCPServers: map[string]any{
		"editor": fields{"url": web.URL, "headers": fields{"Key": literal}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	listed := make(chan string, 1)
	h.Agent.Subscribe(func(e core.Event) {
		if printed, ok := e.(core.Printed); ok && strings.HasPrefix(text.Plain(printed.Lines), "editor") {
			listed <- text.Plain(printed.Lines)
		}
	})
	if err := errors.Join(h.Load(ctx, nil), h.Start(ctx, nil)); err != nil {
		t.Fatal(err)
	}
	h.Submit(ctx, "/mcp", false)
	select {
	case got := <-listed:
		if !strings.Contains(got, "connected · 11 tools") {
			t.Error(got)
		}
	case <-ctx.Done():
		t.Error("/mcp did not list the server")
	}
}
