//go:build unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"glrs/core/model/scripted"
)

// A service is a running `glrs api ag-ui`.
type service struct {
	*stage
	server     *exec.Cmd
	url, token string
}

func (s *stage) service(args ...string) *service {
	w := &service{stage: s, token: "sesame", server: s.program("glrs", append([]string{"api", "ag-ui", "--port", "0"}, args...)...)}
	out, err := w.server.StdoutPipe()
	s.must(err)
	s.must(w.server.Start())
	_, err = fmt.Fscanf(out, "Serving AG-UI at %s\n", &w.url)
	if s.must(err); !slices.Contains(s.env, "GLRS_API_TOKEN=sesame") {
		_, err = fmt.Fscanf(out, "Bearer token: %s\n", &w.token)
		s.must(err)
	}
	return w
}

// fetch returns a response as text. headers are names and values in turn.
func (w *service) fetch(ctx context.Context, method, url, body string, headers ...string) string {
	req, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+w.token)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer res.Body.Close()
	got, _ := io.ReadAll(res.Body)
	return fmt.Sprint(res.StatusCode, " ", res.Header, "\n", string(got))
}

// A page keeps a thread's history, as a client does.
type page struct {
	*service
	thread    string
	history   []doc
	tools     []doc
	interrupt any
}

func (w *service) page(thread string) *page { return &page{service: w, thread: thread} }

func (p *page) say(text string) string {
	p.history = append(p.history, doc{"id": "u", "role": "user", "content": text})
	return p.run(p.t.Context(), doc{})
}

func (p *page) resume(status string, payload any) string {
	return p.run(p.t.Context(), doc{"resume": []doc{{"interruptId": p.interrupt, "status": status, "payload": payload}}})
}

func (p *page) run(ctx context.Context, body doc) string {
	body["threadId"], body["runId"], body["messages"], body["tools"] = p.thread, "r", p.history, p.tools
	encoded, _ := json.Marshal(body)
	got := p.fetch(ctx, "POST", p.url, string(encoded))
	for lines := bufio.NewScanner(strings.NewReader(got)); lines.Scan(); {
		var e struct {
			Type, MessageID, Delta, ToolCallID, ToolCallName, Content string
			Messages                                                  []doc
			Outcome                                                   struct{ Interrupts []doc }
		}
		_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &e)
		switch e.Type {
		case "TEXT_MESSAGE_START":
			p.history = append(p.history, doc{"id": e.MessageID, "role": "assistant", "content": ""})
		case "TEXT_MESSAGE_CONTENT":
			last := p.history[len(p.history)-1]
			last["content"] = last["content"].(string) + e.Delta
		case "TOOL_CALL_START":
			call := doc{"id": e.ToolCallID, "type": "function", "function": doc{"name": e.ToolCallName, "arguments": "{}"}}
			p.history = append(p.history, doc{"id": "a", "role": "assistant", "toolCalls": []doc{call}})
		case "TOOL_CALL_RESULT":
			p.answer(e.ToolCallID, e.Content)
		case "MESSAGES_SNAPSHOT":
			p.history = e.Messages
		}
		for _, interrupt := range e.Outcome.Interrupts {
			p.interrupt = interrupt["id"]
		}
	}
	return got
}

func (p *page) answer(call, result string) {
	p.history = append(p.history, doc{"id": "t", "role": "tool", "toolCallId": call, "content": result})
}

func TestAGUIStreamsARun(t *testing.T) {
	shell := callOf("bash", doc{"command": "echo token=$GLRS_API_TOKEN."})
	shell.Reasoning = "Hmm."
	s := newStage(t, shell, brokenOff("Void"), scripted.Reply{Text: "All done.", Chunk: 4}, scripted.Reply{Status: 401, Body: "no"})
	s.env = []string{"GLRS_API_TOKEN=sesame"}
	p := s.service().page("t")
	p.history = []doc{{"role": "system", "content": "BE BRIEF"}, {"role": "user", "content": []doc{
		{"type": "text", "text": "!touch ran"}, {"type": "image", "source": doc{"type": "data", "value": picture(), "mimeType": "image/png"}},
	}}}
	s.inOrder(p.run(t.Context(), doc{"context": []doc{{"description": "Page", "value": "Basket"}}}), "200", "text/event-stream",
		"'runId':'r','threadId':'t','type':'RUN_STARTED'", "REASONING_START", "'delta':'Hmm.'", "REASONING_END",
		"'toolCallName':'bash'", "TOOL_CALL_ARGS", "TOOL_CALL_END", "'content':'token=.", "Void", "TEXT_MESSAGE_END", "MESSAGES_SNAPSHOT",
		"'delta':'All '", "TEXT_MESSAGE_END", "RUN_FINISHED", "!outcome")
	s.inOrder(p.history, "All done.", "!Void")
	s.inOrder(p.say("Again"), "'code':'model_auth'", "RUN_ERROR", "!RUN_FINISHED")
	s.inOrder(s.lastSent(), "BE BRIEF", "'role':'system'", "touch ran", "Page: Basket", "data:image/png", "echo token", "All done.", "Again")
	if s.has("ran") {
		t.Error("a message ran as a command")
	}
}

func TestAGUIHonoursTheHistory(t *testing.T) {
	answer := scripted.Reply{When: scripted.Main, Text: "Answer {{n}}." + strings.Repeat(" word", 200), Repeat: 5}
	s := newStage(t, summarising(), answer, overflowing(), scripted.Reply{When: scripted.Main, Text: "Reply {{n}}.", Repeat: scripted.Forever})
	w := s.service()
	p := w.page("t")
	p.history = []doc{{"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "Brought"}, {"role": "assistant", "content": "Along."}}
	for i := range answer.Repeat {
		p.say(fmt.Sprint("Question ", i+1))
	}
	s.inOrder(s.lastSent(), "Welcome.", "Brought", "Along.", "Question 1", "Answer 4.", "Question 5")
	s.inOrder(p.say("Too much"), "'name':'context_compacted'", "'cause':'context_overflow'", "THE SUMMARY", "'tone':'warn'", "Reply 1.", "RUN_FINISHED")

	// The fold outlasts the run, and the server.
	s.must(w.server.Cancel())
	_ = w.server.Wait()
	p.service = s.service()
	s.inOrder(p.say("Next"), "!context_compacted")
	s.inOrder(s.lastSent(), "THE SUMMARY", "Too much", "Reply 1.", "Next", "!Question 1")

	p.history[len(p.history)-1]["content"] = "Edited reply."
	p.say("Then")
	s.inOrder(s.lastSent(), "THE SUMMARY", "Next", "Edited reply.", "Then", "!Reply 2.")

	p.history = p.history[:len(p.history)-1]
	p.run(t.Context(), doc{})
	s.inOrder(s.lastSent(), "THE SUMMARY", "Edited reply.", "Then", "!Reply 3.")

	p.history[3]["content"] = "Edited question"
	p.say("Last")
	s.inOrder(s.lastSent(), "Along.", "Edited question", "Answer 1.", "Edited reply.", "Last", "!THE SUMMARY", "!Question 1")

	p.history = nil
	p.say("Afresh")
	s.inOrder(s.lastSent(), "Afresh", "!Welcome.", "!Last")
}

func TestAGUIRunsTheClientsTools(t *testing.T) {
	pick := func(what string) scripted.Call { return scripted.Call{Name: "pick", Input: doc{"what": what}} }
	s := newStage(t, scripted.Reply{Calls: []scripted.Call{pick("a"), pick("b"), pick("secret")}}, scripted.Reply{Text: "Both."},
		scripted.Reply{Calls: []scripted.Call{pick("c")}}, scripted.Reply{Text: "Later."}, scripted.Reply{Text: "Bare."})
	s.write("home/.config/glrs/extensions/guard.ts", `export default (g) => g.guard((call) => call.input.what === "secret" ? "NOT THAT" : undefined)`)
	w := s.service()
	p := w.page("t")
	p.tools = []doc{{"name": "pick", "description": "Picks", "parameters": doc{"type": "object"}}}
	got := p.say("Go")
	s.inOrder(got, "NOT THAT", "'pendingToolCallIds':['call_1_", "','call_1_", "'],'type':'success'")
	p.answer("call_1_1", "red")
	s.inOrder(p.run(t.Context(), doc{}), "'pendingToolCallIds':['call_1_2']")
	s.inOrder(p.run(t.Context(), doc{"forwardedProps": doc{"command": doc{"resume": "blue"}}}), "Both.", "!TOOL_CALL")
	s.inOrder(s.lastSent(), "red", "blue", "NOT THAT")

	// A result is still taken when the turn that waited for it is gone.
	p.say("Again")
	s.must(w.server.Cancel())
	_ = w.server.Wait()
	p.service = s.service()
	p.answer("call_3_1", "green")
	s.inOrder(p.run(t.Context(), doc{}), "Later.")
	s.inOrder(s.lastSent(), "blue", "Again", "'content':'green','role':'tool','tool_call_id':'call_3_1'}]")

	p.tools = []doc{{"name": "bash"}}
	s.inOrder(p.say("Shadow"), "already a tool named", "RUN_ERROR")
	p.tools = nil
	p.run(t.Context(), doc{})
	s.inOrder(string(s.model.Requests()[4].Body()), "!Picks")
}

func TestAGUIAsksByInterrupt(t *testing.T) {
	touch := func(file string) scripted.Reply { return callOf("bash", doc{"command": "touch " + file}) }
	s := newStage(t, touch("yes"), touch("also"), touch("no"), touch("cancelled"), touch("ignored"), scripted.Reply{Text: "Fine."})
	s.write("project/.glrs/extensions/own.ts", `export default (g) => g.prompt("TRUSTED")`)
	p := s.service("--approvals", "manual").page("t")
	s.inOrder(p.say("Go"), "TOOL_CALL_END", "touch yes", "'reason':'tool_call'", "allow-once", "'toolCallId':'call_1_1'", "'type':'interrupt'")
	s.inOrder(p.resume("resolved", doc{"value": "whatever"}), "allow-once | ", "RUN_ERROR")
	first := p.interrupt
	s.inOrder(p.resume("resolved", doc{"value": "allow-once"}), "TOOL_CALL_RESULT", "touch also")
	first, p.interrupt = p.interrupt, first
	s.inOrder(p.resume("resolved", doc{"value": "allow-once"}), "nothing waits", "RUN_ERROR")
	p.interrupt = first
	p.resume("resolved", doc{"approved": true})
	s.inOrder(p.resume("resolved", doc{"approved": false}), "declined")
	s.inOrder(p.resume("cancelled", doc{"value": "allow-once"}), "declined", "touch ignored")
	s.inOrder(p.say("Never mind"), "Fine.", "RUN_FINISHED")
	s.inOrder(s.lastSent(), "touch ignored", "[interrupted]", "Never mind", "!TRUSTED")
	if !s.has("yes") || !s.has("also") || s.has("no") || s.has("cancelled") || s.has("ignored") {
		t.Error("just the calls that were allowed must run")
	}
}

func TestAGUICancelsAndBoundsThreads(t *testing.T) {
	s := newStage(t, lingering(), scripted.Reply{Text: "Back.", Repeat: scripted.Forever})
	w := s.service("--max-threads", "1")
	p := w.page("t")
	p.history = []doc{{"role": "user", "content": "Wait"}}
	ctx, vanish := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { p.run(ctx, doc{}) })
	pid := s.pids("pid")[0]
	s.inOrder(w.page("other").say("Hi"), "503", "--max-threads")
	s.inOrder(w.page("t").say("Hi"), "409", "under way")
	vanish()
	running.Wait()
	s.ended(pid)
	s.inOrder(p.say("On"), "Back.")
	s.inOrder(w.page("other").say("Hi"), "Back.")
	p.say("More")
	s.inOrder(s.lastSent(), "Wait", "sleep 100", "[interrupted]", "On", "More", "!Hi")
}

func TestAGUIKeepsThreadsApartAndClosesIdleOnes(t *testing.T) {
	const threads = 12
	s := newStage(t, scripted.Reply{Text: "Hello.", Repeat: scripted.Forever})
	s.write("home/.config/glrs/extensions/count.ts", `import { appendFileSync } from "node:fs"
		let turns = 0
		export default (g) => {
			g.on("turn_start", ({ text }) => { console.log(text); g.print("turns=" + ++turns + " lines=" + g.debugLog().filter((l) => l.includes("I am")).length) })
			g.on("session_end", () => { if (turns) appendFileSync(g.root + "/closed", "1 ") })
		}`)
	w := s.service("--idle", "50ms")
	got := make([]string, threads)
	var running sync.WaitGroup
	for i := range threads {
		running.Go(func() { got[i] = w.page(fmt.Sprint(i)).say(fmt.Sprint("I am ", i)) })
	}
	running.Wait()
	for i, request := range s.model.Requests() {
		s.inOrder(got[i], "turns=1 lines=1'", "Hello.")
		if n := strings.Count(string(request.Body()), "I am "); n != 1 {
			t.Errorf("a request has the messages of %d threads", n)
		}
	}
	s.eventually("every thread closes", func() bool { return len(s.pids("closed")) == threads })
}

func TestAGUIRefusesBadRequests(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "Alive."})
	w := s.service("--cors-origin", "http://LOCALHOST:5173/")
	base, ctx := strings.TrimSuffix(w.url, "/agents/glrs/run"), t.Context()
	s.inOrder(w.fetch(ctx, "GET", base+"/health", "", "Authorization", ""), "200", "'status':'ok'")
	s.inOrder(w.fetch(ctx, "GET", base+"/info", ""), "200", "'model':'m','provider':'mock'")
	s.inOrder(w.fetch(ctx, "GET", base+"/info", "", "Authorization", ""), "401")
	s.inOrder(w.fetch(ctx, "OPTIONS", w.url, "", "Authorization", "", "Origin", "http://localhost:5173"), "204", "Allow-Origin:[http://localhost:5173]")
	const sound = `{"messages": [{"role": "user", "content": "Hi"}]}`
	for _, c := range [][]string{
		{"401", sound, "Authorization", ""},
		{"401", sound, "Authorization", "Bearer " + w.token + "x"},
		{"403", sound, "Origin", "http://localhost:5174"},
		{"403", sound, "Origin", "null"},
		{"403", sound, "Host", "localhost.example"},
		{"413", `"` + strings.Repeat("x", 64<<20)},
		{"not the input of a run", `{`},
		{"messages cannot be a JSON string", `{"messages": "Hi"}`},
		{"cannot be null", `{"messages": [null]}`},
		{"must hold the conversation", `{}`},
		{"cannot have the role", `{"messages": [{"role": "robot"}]}`},
		{"source is data", `{"messages": [{"role": "user", "content": [{"type": "image", "source": {"type": "url"}}]}]}`},
		{"is empty", `{"messages": [{"role": "user", "content": " "}]}`},
		{"nothing to reply to", `{"messages": [{"role": "assistant", "content": "Hi"}]}`},
		{"nothing waits", `{"resume": [{"interruptId": "x", "status": "resolved"}]}`},
	} {
		s.inOrder(w.fetch(ctx, "POST", w.url, c[1], c[2:]...), c[0], "!Allow-Origin")
	}
	s.inOrder(w.fetch(ctx, "POST", w.url, sound, "Origin", "http://localhost:5173"), "200", "Allow-Origin", "Alive.")
}

func TestAGUIWithTheOfficialClient(t *testing.T) {
	mixed := scripted.Reply{Reasoning: "Hmm.", Text: "First.", Calls: []scripted.Call{
		{Name: "bash", Input: doc{"command": "touch yes"}}, {Name: "pick", Input: doc{}}, {Name: "pick", Input: doc{}},
	}}
	s := newStage(t, mixed, brokenOff("Void"), scripted.Reply{Text: "Done.", Chunk: 2}, scripted.Reply{Text: "Bye."})
	w := s.service("--approvals", "manual")
	s.inOrder(s.withOfficialClient("@ag-ui/client@1.0.5", "agui.mjs", w.url, w.token), "interrupt: tool_call", "pending: 2", "Hmm.", "Done.", "Bye.", "!Void")
	s.inOrder(s.lastSent(), "First.", "[exit 0]", "red", "red", "Done.", "Thanks")
	// The client's history agreed with the log throughout.
	logs, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/share/glrs/sessions/*.jsonl"))
	log, err := os.ReadFile(logs[0])
	s.must(err)
	s.inOrder(string(log), "!rewound")
}
