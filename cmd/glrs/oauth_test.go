//go:build unix

package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"glrs/core/model/scripted"
)

// A loginServer grants tokens for a code that PKCE proves, and for the latest refresh token.
type loginServer struct {
	mu        sync.Mutex
	challenge string
	granted   int
}

func (l *loginServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	switch {
	case r.URL.Path == "/authorize":
		l.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c0de&state="+r.FormValue("state"), http.StatusFound)
	case r.PostFormValue("code") == "c0de" && base64.RawURLEncoding.EncodeToString(proof[:]) == l.challenge,
		r.PostFormValue("refresh_token") == fmt.Sprint("refresh-", l.granted):
		l.granted++
		fmt.Fprintf(w, `{"access_token": "access-%d", "refresh_token": "refresh-%[1]d"}`, l.granted)
	default:
		http.Error(w, "invalid_grant", http.StatusBadRequest)
	}
}

func TestOAuthProviderExample(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "welcome"}, scripted.Reply{Status: 401}, scripted.Reply{Text: "again"})
	login := httptest.NewServer(&loginServer{})
	defer login.Close()
	example, err := os.ReadFile("../../examples/extensions/oauth-provider.ts")
	if err != nil {
		t.Fatal(err)
	}
	s.write("home/.config/glrs/extensions/oauth-provider.ts", string(example))
	s.configure(fmt.Sprintf(`"extensions": {"settings": {"oauth-provider": {"api": %q, "clientId": "glrs",
		"authorizeUrl": "%s/authorize", "tokenUrl": "%[2]s/token"}}}`, s.model.URL, login.URL))
	glrs := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "glrs", args...)
		cmd.Dir, cmd.Env = filepath.Join(s.dir, "project"), []string{"HOME=" + filepath.Join(s.dir, "home"), "GLRS_OFFLINE=1"}
		return cmd
	}
	says := func(want string, args ...string) {
		t.Helper()
		if out, _ := glrs(args...).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Fatalf("glrs %v said %q, want %q", args, out, want)
		}
	}
	browse := func(address string, status int) {
		t.Helper()
		resp, err := http.Get(address)
		if err != nil || resp.StatusCode != status {
			t.Fatalf("GET %s: %v, %v", address, resp, err)
		}
		resp.Body.Close()
	}
	ask := []string{"--model", "sso/m", "-p", "hi"}
	says("you are not logged in", ask...)

	cmd := glrs("login")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	page, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Open ")))
	if err != nil {
		t.Fatal(err)
	}
	browse(page.Query().Get("redirect_uri")+"?code=stale&state=other", http.StatusBadRequest)
	browse(page.String(), http.StatusOK)
	if rest, _ := io.ReadAll(stdout); cmd.Wait() != nil || string(rest) != "You are logged in.\n" {
		t.Fatalf("the login ended with %q", rest)
	}
	secret, err := os.Stat(filepath.Join(s.dir, "home/.local/share/glrs/secrets/oauth-provider/tokens"))
	if err != nil || secret.Mode().Perm() != 0o600 {
		t.Fatalf("the secret is %v, %v", secret, err)
	}

	// The second run's token is refused, and so refreshed.
	says("welcome", ask...)
	says("again", ask...)
	for i, want := range []string{"Bearer access-1", "Bearer access-1", "Bearer access-2"} {
		if got := s.model.Requests()[i].Header.Get("Authorization"); got != want {
			t.Errorf("request %d has %q, want %q", i+1, got, want)
		}
	}
	says("", "logout")
	says("you are not logged in", ask...)
}
