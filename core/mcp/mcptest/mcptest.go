// Package mcptest is a small MCP server for tests, with a tool for each thing
// that a server can do. [New] makes one and [Main] serves it on stdio.
package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Main serves on stdio. It adds its process id to the file that $MCP_STARTS names.
func Main() {
	many := flag.Int("many", 0, "add this many tools")
	odd := flag.Bool("odd", false, "add tools that providers would refuse as they are")
	mute := flag.Bool("mute", false, "never answer tools/list")
	flag.Parse()
	if starts, err := os.OpenFile(os.Getenv("MCP_STARTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(starts, os.Getpid())
	}
	fmt.Println("a banner, where only messages belong")

	server := New()
	AddWidgets(server, *many)
	if *odd {
		addEcho(server, "files.list", "", `{"type": "object", "properties": {"paths": {"type": "array"}}}`)
		addEcho(server, "files_list", "", plain)
		addEcho(server, strings.Repeat("long", 20)+"1", "", plain)
		addEcho(server, strings.Repeat("long", 20)+"2", "", plain)
		addEcho(server, "broken", "", `{"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}`)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if *mute && method == "tools/list" {
				<-ctx.Done()
			}
			return next(ctx, method, req)
		}
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

const plain = `{"type": "object"}`

type request = *mcp.CallToolRequest

// New returns the server.
func New() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{Instructions: "Echo before you ask."})
	add := func(name string, run func(context.Context, request) *mcp.CallToolResult) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(plain)},
			func(ctx context.Context, req request) (*mcp.CallToolResult, error) { return run(ctx, req), nil })
	}
	server.AddTool(&mcp.Tool{
		Name: "echo", Description: "Says its input back.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		InputSchema: json.RawMessage(`{"type": "object", "properties": {"text": {"type": "string"}}}`),
	}, echo)
	add("about", func(context.Context, request) *mcp.CallToolResult {
		dir, _ := os.Getwd()
		return say("cwd=%s args=%q\n%s", dir, os.Args[1:], strings.Join(os.Environ(), "\n"))
	})
	add("fail", func(context.Context, request) *mcp.CallToolResult {
		result := say("no such ticket")
		result.IsError = true
		return result
	})
	add("weather", func(context.Context, request) *mcp.CallToolResult {
		result := say("Here is the weather.")
		result.StructuredContent = map[string]int{"degrees": 21}
		return result
	})
	add("picture", func(context.Context, request) *mcp.CallToolResult {
		var dot bytes.Buffer
		_ = png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1)))
		// After its header it has a comment with a wrong checksum, which viewers pass over.
		scratched := slices.Insert(dot.Bytes(), 33, []byte("\x00\x00\x00\x00tEXtoops")...)
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.ImageContent{MIMEType: "image/png", Data: scratched},
			&mcp.ImageContent{MIMEType: "image/png", Data: []byte("not one")},
		}}
	})
	add("wait", func(ctx context.Context, req request) *mcp.CallToolResult {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: req.Params.GetProgressToken(), Progress: 1, Total: 3, Message: "brewing",
		})
		<-ctx.Done()
		fmt.Fprintln(os.Stderr, "the wait is over")
		return say("stopped")
	})
	add("flood", func(context.Context, request) *mcp.CallToolResult { return say("%s", strings.Repeat("x", 1_030_000)) })
	add("grow", func(context.Context, request) *mcp.CallToolResult {
		addEcho(server, "grown", "", plain)
		return say("grew")
	})
	add("crash", func(context.Context, request) *mcp.CallToolResult {
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(7)
		return nil
	})
	server.AddResource(&mcp.Resource{URI: "note://one", Name: "First note"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "buy milk"}}}, nil
		})
	server.AddPrompt(&mcp.Prompt{Name: "Greet", Arguments: []*mcp.PromptArgument{{Name: "who", Required: true}, {Name: "how"}}},
		func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := say("Greet %s %s", req.Params.Arguments["who"], req.Params.Arguments["how"]).Content[0]
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
		})
	return server
}

// AddWidgets adds the tools widget_0 onwards, which say their input back.
func AddWidgets(server *mcp.Server, count int) {
	for i := range count {
		addEcho(server, fmt.Sprint("widget_", i), fmt.Sprintf("Polishes widget number %d.", i), plain)
	}
}

func addEcho(server *mcp.Server, name, description, schema string) {
	server.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema)}, echo)
}

func echo(_ context.Context, req request) (*mcp.CallToolResult, error) {
	return say("%s got %s", req.Params.Name, req.Params.Arguments), nil
}

func say(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}
