//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"glrs/core/model/scripted"
)

// site serves a few pages on loopback, and counts the requests.
func site(t *testing.T) (url string, hits *atomic.Int32) {
	hits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		switch r.URL.Path {
		case "/page":
			fmt.Fprint(w, "<html><h1>Title</h1><b>bold</b>")
		case "/long":
			fmt.Fprint(w, numbered("line %04d\n", 4000))
		case "/go":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, hits
}

func fetches(offset int, urls ...string) scripted.Reply {
	return calls("web_fetch", map[string]any{"urls": urls, "offset": offset})
}

func TestWebFetchPages(t *testing.T) {
	url, hits := site(t)
	s := newStage(t, fetches(0, url+"/go?to=/page", url+"/gone", "ftp:x"),
		fetches(0, url+"/long"), fetches(39_990, url+"/long"), scripted.Reply{Text: "done"}).start("code", "read")
	s.sent(2, `# Title\n\n**bold**`)
	s.sent(2, "ERROR: HTTP 404")
	s.sent(2, "ERROR: ftp:x is no http or https URL")
	s.sent(3, "of 40000: go on with offset 269")
	s.sent(4, `"line 4000\n"`)
	if hits.Load() != 4 {
		t.Errorf("%d requests: reading on should need none", hits.Load())
	}
}

func TestWebFetchAsksAboutEachPrivateHost(t *testing.T) {
	for name, keys := range map[string]string{
		"approvals": `"approvals": "assisted"`, "alone": `"extensions": {"disable": ["approvals"]}`,
	} {
		t.Run(name, func(t *testing.T) {
			first, firstHits := site(t)
			second, secondHits := site(t)
			call := fetches(0, first+"/go?to="+strings.Replace(second, "127.0.0.1", "localhost", 1)+"/page")
			s := newStage(t, call, scripted.Reply{Text: "done"}, call, scripted.Reply{Text: "done"})
			s.configure(keys)
			s.run(exec.Command("glrs", "-p", "read "+first))
			if status := s.Exit(); status != 3 || firstHits.Load() != 0 {
				t.Fatalf("with nobody to ask: exit status %d after %d requests", status, firstHits.Load())
			}
			s.start("code", "read "+first).Wait("contact 127.0.0.1", "private network")
			s.Press(map[string]string{"approvals": "o", "alone": "y"}[name])
			s.Wait("contact localhost")
			s.Press("esc")
			s.sent(4, "ERROR")
			if firstHits.Load() != 1 || secondHits.Load() != 0 {
				t.Errorf("the servers got %d and %d requests", firstHits.Load(), secondHits.Load())
			}
		})
	}
}

func TestAskUser(t *testing.T) {
	var questions []any
	for _, question := range []string{"Colour?", "Size?", "Shape?", "Name?", "Never?"} {
		questions = append(questions, map[string]any{"question": question, "options": []string{"one", "two"}})
	}
	s := newStage(t, calls("ask_user", map[string]any{"questions": questions}), scripted.Reply{Text: "done", Repeat: 2})
	s.start("code", "hi")
	for _, step := range [][]string{
		{"Colour? (1/5)", "down", "enter"},
		{"Size? (2/5)", "down", "down", "enter"}, {"Your own answer", "x", "enter"},
		{"Shape? (3/5)", "down", "down", "down", "enter"}, {"Pick the answer", "enter"}, {"Your note", "y", "enter"},
		{"Name? (4/5)", "esc"},
	} {
		s.Wait(step[0])
		s.Press(step[1:]...)
	}
	s.sent(2, `Q: Colour?\nA: two\n\nQ: Size?\nA: x\n\nQ: Shape?\nA: one (y)\n\nQ: Name?\nThe user dismissed`)
	s.idle("done")
	s.Submit("exit")
	s.Exit()

	s.run(exec.Command("glrs", "-p", "hi"))
	if s.Exit(); strings.Contains(string(s.model.Requests()[2].Body()), "ask_user") {
		t.Error("ask_user is offered with nobody to answer")
	}
}
