package scripted_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

func post(t *testing.T, server *scripted.Server, body string) string {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/chat/completions", strings.NewReader(body))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	requests := server.Requests()
	if kept := string(requests[len(requests)-1].Body()); kept != body {
		t.Errorf("the server kept %s\nfor %s", kept, body)
	}
	return resp.Status + " " + string(answer)
}

const user = `{"role":"user","content":"go"}`

func call(id, arguments string) string {
	return `,{"role":"assistant","tool_calls":[{"id":"` + id + `","function":{"name":"ls","arguments":"` + arguments + `"}}]}`
}

func result(id string) string { return `,{"role":"tool","content":"","tool_call_id":"` + id + `"}` }

func TestInvalidConversationsAreRefused(t *testing.T) {
	first := user + call("a", "{}") + result("a")
	for rest, want := range map[string]string{
		call("b", "{}") + result("b"):               "200 OK",
		call("b", "{}"):                             "has no result",
		call("b", "{}") + "," + user + result("b"):  "has no result",
		call("b", "{}") + result("b") + result("b"): "follows no unanswered call",
		call("a", "{}") + result("a"):               "used twice",
		call("", "{}") + result(""):                 "no id",
		call("b", "{") + result("b"):                "not JSON",
	} {
		server := scripted.Start(scripted.Reply{Text: "hi", Repeat: scripted.Forever})
		whole := `{"messages":[` + first + rest + `],"tools":[{}]}`
		alone := post(t, server, whole)
		post(t, server, `{"messages":[`+first+`],"tools":[{}]}`)
		for _, got := range []string{alone, post(t, server, whole)} {
			if !strings.Contains(got, want) {
				t.Errorf("%s\ngot %s, want %s", rest, got, want)
			}
		}
		server.Close()
	}
}

func TestEachRequestGetsTheFirstReplyThatMatches(t *testing.T) {
	replies, err := scripted.Parse([]byte("\ufeff# A script\r\n" + `{"when":"side","text":"title"}` + "\r\n\r\n" +
		`{"match":"again","text":"matched"}` + "\n" + `{"text":"step {{n}}","repeat":2}`))
	if err != nil {
		t.Fatal(err)
	}
	server := scripted.Start(replies...)
	defer server.Close()
	const main = `{"tools":[{"a":1}],"messages":[` + user
	for _, c := range [][2]string{
		{main + `]}`, "step 1"},
		{main + `,` + user + `]}`, "step 2"},
		{`{"messages":[` + user + `]}`, "title"},
		{main + `,` + user + `,{"role":"user","content":"again"}]}`, "matched"},
		{main + `]}`, "400 Bad Request"},
	} {
		if got := post(t, server, c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("%s\ngot %s, want %s", c[0], got, c[1])
		}
	}
	if third, err := server.Wait(t.Context(), 3); err != nil || !third.Side {
		t.Errorf("the third request is %+v, %v", third, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := server.Wait(ctx, 6); err == nil {
		t.Error("Wait returned a request that never came")
	}
}

func TestMistakesInAScriptNameTheirLine(t *testing.T) {
	for _, line := range []string{`{"txet":"a"}`, `{"text":"a"} {"text":"b"}`, `{"when":"later"}`, `{`} {
		if _, err := scripted.Parse([]byte("{}\n" + line)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
