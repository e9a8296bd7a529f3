//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"glrs/core/mcp/mcptest"
	"glrs/core/model/scripted"
)

// piped returns a glrs that reads lines.
func (s *stage) piped(lines string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "glrs")
	cmd.Dir, cmd.Stdin = filepath.Join(s.dir, "project"), strings.NewReader(lines)
	cmd.Env = []string{"HOME=" + filepath.Join(s.dir, "home"), "PATH=" + os.Getenv("PATH"), "GLRS_OFFLINE=1"}
	return cmd
}

// answers pipes lines to glrs, and checks that it printed, or last sent the model, each text.
func (s *stage) answers(lines string, want ...string) string {
	s.t.Helper()
	out, err := s.piped(lines).CombinedOutput()
	if requests := s.model.Requests(); len(requests) > 0 {
		out = append(out, requests[len(requests)-1].Body()...)
	}
	for _, text := range want {
		if err != nil || !strings.Contains(string(out), text) {
			s.t.Fatalf("%v: want %q in:\n%s", err, text, out)
		}
	}
	return string(out)
}

func testServer(*http.Request) *mcp.Server { return mcptest.New() }

func TestMCPOverHTTP(t *testing.T) {
	s := newStage(t, calling(t, "mcp__new__echo", `{"text": "1"}`, "mcp__old__echo", `{"text": "2"}`, "mcp__guess__echo", `{"text": "3"}`),
		scripted.Reply{Text: "done"})
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	routes := http.NewServeMux()
	routes.Handle("/sse", mcp.NewSSEHandler(testServer, nil))
	routes.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	streamable, forgot := mcp.NewStreamableHTTPHandler(testServer, nil), atomic.Bool{}
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		// As after a restart, it does not know the session of the first call.
		if len(s.model.Requests()) > 0 && r.Method == http.MethodPost && !forgot.Swap(true) {
			http.NotFound(w, r)
			return
		}
		streamable.ServeHTTP(w, r)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	defer server.Close()
	s.configure(fmt.Sprintf(`"mcpServers": {
		"new": {"type": "streamable-http", "url": "%[1]s/mcp", %[2]s},
		"old": {"type": "sse", "url": "%[1]s/sse", %[2]s},
		"guess": {"serverUrl": "%[1]s/sse", %[2]s},
		"lost": {"url": "%[1]s/none?key=hush", %[2]s},
		"moved": {"url": "%[1]s/moved?key=hush", %[2]s},
		"wrong": {"url": "%[1]s/mcp?key=hush", "headers": {"authorization": "Bearer hush"}}}`,
		server.URL, `"headers": {"Authorization": "Bearer ${KEY:-right}"}`))
	out := s.answers("/mcp\n/mcp lost\ngo\n", `got {\"text\":\"1\"}`, `got {\"text\":\"2\"}`, `got {\"text\":\"3\"}`,
		"wrong  failed: it refused the Authorization header", "lost   failed: ", "Not Found", "moved  failed: ")
	if strings.Contains(out, "hush") {
		t.Errorf("a key is shown: %s", out)
	}
}

func TestMCPLogin(t *testing.T) {
	s := newStage(t, calling(t, "mcp__s__echo", "{}"), scripted.Reply{Text: "done"})
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	defer server.Close()
	document := func(path, text string) {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(text, "$URL", server.URL))
		})
	}
	document("/resource", `{"resource": "$URL/mcp", "authorization_servers": ["$URL"]}`)
	document("/.well-known/oauth-authorization-server", `{"issuer": "$URL", "authorization_endpoint": "$URL/authorize",
		"token_endpoint": "$URL/token", "registration_endpoint": "$URL/register", "code_challenge_methods_supported": ["S256"]}`)
	document("/register", `{"client_id": "glrs", "token_endpoint_auth_method": "none"}`)
	logins := &loginServer{}
	routes.Handle("/authorize", logins)
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		logins.ServeHTTP(w, r)
	})
	var wanted atomic.Int32
	wanted.Store(1)
	streamable := mcp.NewStreamableHTTPHandler(testServer, nil)
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer access-", wanted.Load()) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s/resource"`, server.URL))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		streamable.ServeHTTP(w, r)
	})
	s.configure(fmt.Sprintf(`"mcpServers": {"s": {"url": "%s/mcp"}}`, server.URL))
	s.answers("/mcp\n", "s  needs a login: /mcp login s")

	cmd := s.piped("/mcp login s\n")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var said string
	for lines := bufio.NewScanner(out); lines.Scan(); said += lines.Text() + "\n" {
		if strings.HasPrefix(lines.Text(), server.URL) {
			page, err := http.Get(lines.Text())
			if err != nil {
				t.Fatal(err)
			}
			page.Body.Close()
		}
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(said, "s is connected, with 11 tools") {
		t.Fatalf("%v: %s", err, said)
	}
	stored, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/share/glrs/secrets/mcp/*"))
	if info, err := os.Stat(strings.Join(stored, "")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the token is in %v: %v, %v", stored, info, err)
	}

	// Later runs use the login, and renew it once it is refused.
	wanted.Store(2)
	s.answers("go\n", "echo got")
	s.answers("/mcp\n/mcp logout s\n/mcp\n", "s  connected", "s  needs a login")
}
