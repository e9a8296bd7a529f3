//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"glrs/core/model/scripted"
)

// calling is a reply that calls tools, given as a name and an input in turn.
func calling(t *testing.T, pairs ...string) scripted.Reply {
	var calls []string
	for i := 0; i < len(pairs); i += 2 {
		calls = append(calls, fmt.Sprintf(`{"name": %q, "input": %s}`, pairs[i], pairs[i+1]))
	}
	replies, err := scripted.Parse([]byte(`{"calls": [` + strings.Join(calls, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return replies[0]
}

// starts returns the processes that have added their id to a file of the project.
func (s *stage) starts(file string) []string {
	ids, _ := os.ReadFile(filepath.Join(s.dir, "project", file))
	return strings.Fields(string(ids))
}

// awaitEnd waits until a process is gone, or is only left for its parent to reap.
func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if !running(pid) {
			return
		}
	}
	t.Fatalf("process %s is still running", pid)
}

func running(pid string) bool {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return !strings.Contains(string(stat), ") Z ") && exec.Command("bash", "-c", `kill -0 "$0"`, pid).Run() == nil
}

func TestMCPProgressCancelAndNewTools(t *testing.T) {
	s := newStage(t, calling(t, "mcp__s__wait", "{}"), calling(t, "mcp__s__grow", "{}"), scripted.Reply{Text: "bigger"})
	s.configure(`"mcpServers": {"s": {"command": "mcp-server"}}`)
	s.start().Submit("go")
	s.Wait("1/3 brewing")
	s.Press("esc")
	s.Gone("esc stops")
	s.Submit("grow")
	s.idle("bigger")
	s.Until("the server to stop the call, and its new tool", func(screen string) bool {
		s.Submit("/mcp s")
		return strings.Contains(screen, "the wait is over") && strings.Contains(screen, "mcp__s__grown")
	})
}

func TestMCPReloadKeepsUnchangedServers(t *testing.T) {
	s := newStage(t, calling(t, "mcp__kept__echo", "{}", "mcp__changed__echo", "{}"), scripted.Reply{Text: "both work"})
	entry := func(name, arg string) string {
		return fmt.Sprintf(`%q: {"command": "mcp-server", "args": [%q], "env": {"MCP_STARTS": %[1]q}}`, name, arg)
	}
	s.configure(`"mcpServers": {` + entry("kept", "a") + "," + entry("changed", "a") + "," + entry("dropped", "a") + "}")
	s.start().Until("three servers", func(string) bool {
		return len(s.starts("kept"))+len(s.starts("changed"))+len(s.starts("dropped")) == 3
	})
	s.configure(`"mcpServers": {` + entry("kept", "a") + "," + entry("changed", "b") + "}")
	s.Submit("/reload")
	awaitEnd(t, s.starts("dropped")[0])
	awaitEnd(t, s.starts("changed")[0])
	s.Submit("go")
	s.idle("both work")
	if body := string(s.model.Requests()[1].Body()); strings.Count(body, "echo got") != 2 || strings.Contains(body, "mcp__dropped") {
		t.Errorf("after the reload: %s", body)
	}
	if kept, changed := s.starts("kept"), s.starts("changed"); len(kept) != 1 || len(changed) != 2 {
		t.Errorf("kept started as %v, and changed as %v", kept, changed)
	}
	s.Submit("/mcp reconnect kept")
	s.Wait("kept is connected, with 11 tools")
	awaitEnd(t, s.starts("kept")[0])
}

func TestMCPServerThatHangsAndWillNotLeave(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "answered anyway"})
	s.write("project/wrapper", `trap '' TERM HUP; echo $$ >>starts; sleep 600 & echo $! >>starts; mcp-server -mute; wait`)
	s.configure(`"extensions": {"settings": {"mcp": {"waitMs": 200}}},
		"mcpServers": {"s": {"command": "bash", "args": ["wrapper"], "env": {"MCP_STARTS": "starts"}}}`)
	s.start().Submit("go")
	s.Wait("The MCP server s has not answered yet")
	s.idle("answered anyway")
	s.Until("the server", func(string) bool { return len(s.starts("starts")) == 3 })
	s.Submit("/exit")
	s.Exit()
	for _, pid := range s.starts("starts") {
		awaitEnd(t, pid)
	}
}
