//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core/mcp/mcptest"
	"glrs/core/model/scripted"
)

var (
	unheard    = figure{"CPU with no extension of the user's", "ms"}
	otherHeard = figure{"with a handler of another event", "ms"}
	heard      = figure{"with a handler of each piece", "ms"}
)

func shellSteps(ctx context.Context, t *trial) (figures, error) {
	// The quotes make the output differ from the command, which is in the request too.
	return t.tell(ctx, t.unguarded, "step-%d-ran", calling(t.shell("echo step'-'{{n}}-ran"), t.size))
}

func guardedSteps(ctx context.Context, t *trial) (figures, error) {
	t.unguarded = nil
	return shellSteps(ctx, t)
}

func addContextHandler(t *trial) error { return t.addExtension("context.ts") }

// eventCost streams the same reply past no handler, past one of an event that never comes, and past one of its own.
func eventCost(ctx context.Context, t *trial) (figures, error) {
	got, listener := figures{}, filepath.Join(t.home, t.extensions, "listener.ts")
	for f, event := range map[figure]string{unheard: "", otherHeard: "model_select", heard: "message"} {
		err := os.RemoveAll(listener)
		if event != "" {
			err = t.copyOut("testdata/glrs/listener.ts", listener, `"message"`, strconv.Quote(event))
		}
		if err != nil {
			return nil, err
		}
		// The first turn compiles the extension.
		if _, err := oneTurn(ctx, t); err != nil {
			return nil, err
		}
		o, err := t.converse(ctx, prompt{}, scripted.Reply{Text: strings.Repeat("a piece\n", t.size) + lastWord, Chunk: 8})
		if err != nil {
			return nil, err
		}
		if ran := os.Remove(filepath.Join(t.repo, "heard")) == nil; ran != (f == heard) {
			return nil, fmt.Errorf("the handler of %q ran, or did not, wrongly", event)
		}
		got[f] = o.figures[cpu]
	}
	return got, nil
}

// compactedSteps is a long turn with the cheapest of tools.
func compactedSteps(ctx context.Context, t *trial) (figures, error) {
	if err := writeFile(filepath.Join(t.repo, ".glrs/config.json"), `{"autocompact": "20K"}`); err != nil {
		return nil, err
	}
	o, err := t.work(ctx, t.unguarded, calling(read("README.md", 1), t.size))
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(o.requests[t.size].Body(), []byte("earlier-conversation")) {
		return nil, errors.New("nothing was folded")
	}
	return o.figures, nil
}

func mcpCalls(ctx context.Context, t *trial) (figures, error) {
	server := mcptest.New()
	mcptest.AddWidgets(server, max(500, t.size+1))
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	if err := writeFile(filepath.Join(t.repo, ".glrs/config.json"), fmt.Sprintf(`{"mcpServers": {"s": {"url": %q}}}`, web.URL)); err != nil {
		return nil, err
	}
	call := scripted.Call{Name: "mcp_call", Input: object{"name": "mcp__s__widget_{{n}}"}}
	return t.tell(ctx, append([]string{"--trust"}, t.unguarded...), "widget_%d got", calling(call, t.size))
}

// subagents runs many tasks from one reply, each of which answers at once.
func subagents(ctx context.Context, t *trial) (figures, error) {
	tasks := slices.Repeat([]scripted.Call{{Name: "task", Input: object{"prompt": "Report."}}}, t.size)
	return t.tell(ctx, nil, "report-%d-made", scripted.Reply{Calls: tasks}, scripted.Reply{Text: "report-{{n}}-made", Repeat: t.size})
}

// flood prints megabytes of coloured lines, as a build that has gone wrong does.
func flood(ctx context.Context, t *trial) (figures, error) {
	const script = `yes $'\e[33mwarning\e[0m: “total” is unused\tsrc/cart.c:12' | head -c %d000000; echo; echo flood'-'1-ended`
	o, err := t.work(ctx, t.unguarded, calling(bash(fmt.Sprintf(script, t.size)), 1))
	if err != nil {
		return nil, err
	}
	return o.figures, o.toldModel("flood-%d-ended", 1, 1)
}

func longReply(ctx context.Context, t *trial) (figures, error) {
	// The cut keeps the last word in one chunk.
	text := markdown(1000 * t.size)[:1000*t.size] + lastWord
	o, err := t.converse(ctx, prompt{}, scripted.Reply{Text: text, Chunk: 20})
	if got, want := strings.Count(o.stdout, "Section"), strings.Count(text, "Section"); err == nil && o.verbatim && got < want {
		err = fmt.Errorf("it printed %d of %d sections", got, want)
	}
	return o.figures, err
}

// markdown returns about size bytes of the kind that models write.
func markdown(size int) string {
	const section = "## Section %[1]d\n\nThe **parser** reads each *line* once, and `scan%[1]d` keeps " +
		"what the next stage needs, so that a long file costs no more than it must.\n\n" +
		"- Read the input\n- Check each field\n- Report the first error\n\n" +
		"```go\nfunc scan%[1]d(lines []string) int {\n\tfor i, line := range lines {\n" +
		"\t\tif line == \"\" {\n\t\t\treturn i\n\t\t}\n\t}\n\treturn -1\n}\n```\n\n"
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		fmt.Fprintf(&text, section, n)
	}
	return text.String() + lastWord
}
