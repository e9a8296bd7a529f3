//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

func TestMCPReferenceServers(t *testing.T) {
	if os.Getenv("GLRS_TEST_NPM") == "" {
		t.Skip("set GLRS_TEST_NPM=1 to install packages with npm")
	}
	dir := t.TempDir()
	out, err := exec.Command("npm", "install", "--ignore-scripts", "--prefix", dir,
		"@modelcontextprotocol/server-everything@2026.8.31", "@modelcontextprotocol/server-filesystem@2026.8.31").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	everything := filepath.Join(dir, "node_modules/.bin/mcp-server-everything")

	for _, transport := range []string{"stdio", "streamableHttp", "sse"} {
		t.Run(transport, func(t *testing.T) {
			s := newStage(t, calling(t,
				"mcp__e__get-sum", `{"a": 2, "b": 3}`,
				"mcp__e__get-tiny-image", "{}",
				"mcp__e__get-structured-content", `{"location": "Chicago"}`,
				"mcp__e__get-resource-links", `{"count": 1}`,
				"mcp__e__trigger-long-running-operation", `{"duration": 0.1, "steps": 2}`,
				"mcp__e__list_resources", "{}",
				"mcp__e__read_resource", `{"uri": "demo://resource/dynamic/text/1"}`,
			), scripted.Reply{Text: "done"})
			entry := fmt.Sprintf(`{"command": %q}`, everything)
			if transport != "stdio" {
				entry = fmt.Sprintf(`{"url": %q}`, serveEverything(t, everything, transport))
			}
			s.configure(`"mcpServers": {"e": ` + entry + "}")
			out := s.answers("go\n", "The sum of 2 and 3 is 5", "data:image/png;base64", `\"temperature\"`, "[resource demo://",
				"Long running operation completed", "{resourceId}", "Resource 1: This is a plaintext resource", "mcp-server name")
			if strings.Contains(out, "is left out") || strings.Contains(out, "ERROR:") {
				t.Error(out)
			}
		})
	}

	t.Run("filesystem", func(t *testing.T) {
		s := newStage(t, calling(t,
			"mcp__fs__write_file", `{"path": "note.txt", "content": "buy milk"}`,
			"mcp__fs__read_text_file", `{"path": "note.txt"}`,
			"mcp__fs__read_text_file", `{"path": "../home/.config/glrs/config.json"}`,
		), scripted.Reply{Text: "done"})
		s.configure(fmt.Sprintf(`"mcpServers": {"fs": {"command": %q, "args": ["${workspaceFolder}"]}}`,
			filepath.Join(dir, "node_modules/.bin/mcp-server-filesystem")))
		s.answers("go\n", `"content":"buy milk"`, "Access denied")
		if note, err := os.ReadFile(filepath.Join(s.dir, "project/note.txt")); string(note) != "buy milk" {
			t.Errorf("the note is %q: %v", note, err)
		}
	})
}

// serveEverything starts the server on a free port, and returns its URL.
func serveEverything(t *testing.T, program, transport string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	port := fmt.Sprint(free.Addr().(*net.TCPAddr).Port)
	cmd := exec.CommandContext(t.Context(), "node", "--require", "./testdata/mcp/loopback.cjs", program, transport)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + port}
	log, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan() && !strings.Contains(lines.Text(), port); {
	}
	return "http://127.0.0.1:" + port + map[string]string{"sse": "/sse", "streamableHttp": "/mcp"}[transport]
}
