//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

// An editor speaks to `glrs acp`. Any line of its stdout that is not JSON fails the test.
type editor struct {
	*stage
	agent   *exec.Cmd
	in      io.WriteCloser
	pipe    io.Closer
	out     *json.Decoder
	last    int
	session string
	// answers are the results for the agent's next requests.
	answers []any
}

func (s *stage) editor(capabilities doc, args ...string) *editor {
	e := &editor{stage: s, agent: s.program("glrs", append([]string{"acp"}, args...)...)}
	e.agent.Dir = s.dir
	out, err := e.agent.StdoutPipe()
	s.must(err)
	e.in, err = e.agent.StdinPipe()
	s.must(err)
	s.must(e.agent.Start())
	e.pipe, e.out = out, json.NewDecoder(out)
	e.inOrder(e.call("initialize", doc{"protocolVersion": 1, "clientCapabilities": capabilities}), "'loadSession':true", "'protocolVersion':1")
	return e
}

func (e *editor) send(message doc) {
	message["jsonrpc"] = "2.0"
	e.must(json.NewEncoder(e.in).Encode(message))
}

func (e *editor) request(method string, params doc) {
	e.last++
	e.send(doc{"id": e.last, "method": method, "params": params})
}

// response returns all that comes up to the next response, and that last.
func (e *editor) response() (got []doc) {
	e.t.Helper()
	for {
		var message doc
		e.must(e.out.Decode(&message))
		if got = append(got, message); message["method"] == nil {
			return got
		} else if message["id"] != nil {
			if len(e.answers) == 0 {
				e.t.Fatal("an unexpected request:", message)
			}
			e.send(doc{"id": message["id"], "result": e.answers[0]})
			e.answers = e.answers[1:]
		}
	}
}

func (e *editor) call(method string, params doc) []doc {
	e.t.Helper()
	e.request(method, params)
	return e.response()
}

func (e *editor) project() string {
	path, _ := filepath.EvalSymlinks(filepath.Join(e.dir, "project"))
	return path
}

func (e *editor) open(servers ...doc) *editor {
	e.t.Helper()
	got := e.call("session/new", doc{"cwd": e.project(), "mcpServers": append([]doc{}, servers...)})
	e.inOrder(got, "'result':{", "'sessionId'")
	e.session = got[len(got)-1]["result"].(doc)["sessionId"].(string)
	e.inOrder(got[:len(got)-1], "!"+e.session)
	return e
}

func (e *editor) begin(text string, blocks ...doc) {
	e.request("session/prompt", doc{"sessionId": e.session, "prompt": append([]doc{{"type": "text", "text": text}}, blocks...)})
}

func (e *editor) prompt(text string, blocks ...doc) []doc {
	e.t.Helper()
	e.begin(text, blocks...)
	return e.response()
}

func picks(option string) doc { return doc{"outcome": doc{"outcome": "selected", "optionId": option}} }

// spoken joins the text of the agent's message chunks.
func spoken(got []doc) (text string) {
	for _, message := range got {
		params, _ := message["params"].(doc)
		if update, _ := params["update"].(doc); update["sessionUpdate"] == "agent_message_chunk" {
			text += update["content"].(doc)["text"].(string)
		}
	}
	return text
}

func TestACPStreamsATurnAndLoadsIt(t *testing.T) {
	edit := callOf("edit", doc{"files": []doc{{"path": "a.txt", "edits": []doc{{"old_string": "two", "new_string": "2"}}}}})
	edit.Reasoning = "Hmm."
	s := newStage(t, edit, callOf("write", doc{"path": "b.txt", "content": "new\n"}), callOf("bash", doc{"command": "echo '```'; exit 3"}),
		scripted.Reply{Text: "All done.", Chunk: 4}, scripted.Reply{Text: "Again."})
	s.write("project/a.txt", "one\ntwo")
	s.write("home/.config/glrs/extensions/noisy.ts", `export default (g) => { console.log("NOISE"); process.stdout.write("NOISE\n") }`)
	e := s.editor(doc{}).open()
	calls := []string{
		"'text':'Hmm.'", "agent_thought_chunk", "'kind':'edit','locations':[{'path':'" + e.project() + "/a.txt'}]", "'title':'edit a.txt'",
		`'newText':'one\n2','oldText':'one\ntwo','path':'` + e.project() + "/a.txt','type':'diff'", "'status':'completed'",
		`'newText':'new\n','path'`, "'kind':'execute'", "````\\n```\\n", "'status':'failed'", "!NOISE",
	}
	got := e.prompt("Change it")
	s.inOrder(got, "'name':'compact'", "available_commands_update", "!'name':'exit'")
	s.inOrder(got, append(calls, "'text':'All '", "usage_update", "'title':'Change it'", "'stopReason':'end_turn'")...)
	s.inOrder(spoken(e.prompt("/status")), "```\n", "mock")
	s.must(e.in.Close())
	s.must(e.agent.Wait())

	id := e.session
	e = s.editor(doc{})
	s.inOrder(e.call("session/list", doc{"cwd": e.project()}), "'sessionId':'"+id+"','title':'Change it'")
	s.inOrder(e.call("session/list", doc{"cwd": s.dir}), "'sessions':[]")
	for range 2 {
		got = e.call("session/load", doc{"sessionId": id, "cwd": e.project(), "mcpServers": []doc{}})
		s.inOrder(got, append(append([]string{"'text':'Change it'", "user_message_chunk"}, calls...), "All done.", "'result'")...)
	}
	e.session = id
	e.prompt("More")
	s.inOrder(s.lastSent(), "Change it", "All done.", "More")
	s.inOrder(e.call("session/close", doc{"sessionId": id}), "'result'")
	s.inOrder(e.prompt("More"), "'code':-32002")
}

func TestACPAsksForPermissionAndTrust(t *testing.T) {
	touch := func(file string) scripted.Reply { return callOf("bash", doc{"command": "touch " + file}) }
	s := newStage(t, touch("yes"), touch("no"), touch("forged"), touch("dismissed"), scripted.Reply{Text: "Done."})
	s.write("project/.glrs/extensions/own.ts", `export default (g) => g.prompt("TRUSTED")`)
	e := s.editor(doc{}, "--approvals", "manual").open()
	e.answers = []any{picks("files"), picks("allow-once"), picks("deny-once"), picks("allow-everything"), doc{"outcome": doc{"outcome": "cancelled"}}}
	s.inOrder(e.prompt("Go"), "session/request_permission", "own.ts", "'title':'Trust this project?", "!not trusted",
		"'toolCallId':'call_1_1'", "session/request_permission", "'kind':'allow_once'", "allow_always", "reject_once", "reject_always",
		"touch yes", "'toolCallId':'call_1_1'", "end_turn")
	s.inOrder(s.lastSent(), "TRUSTED", "declined", "declined", "declined")
	if !s.has("yes") || s.has("no") || s.has("forged") || s.has("dismissed") {
		t.Error("just the call that was allowed must run")
	}
}

func TestACPCarriesTheQuestionsThatItCan(t *testing.T) {
	s := newStage(t)
	s.write("home/.config/glrs/extensions/quiz.ts", `export default (g) => g.command("quiz", { description: "", run: async () => {
		g.appendEntry("todo", [{ text: "Ask", status: "active" }])
		g.print([await g.ask({ title: "Name?" }), await g.ask({ title: "Key?", secret: true }),
			await g.ask({ title: "Pet?", choices: ["cat", "dog"] })].map(String).join())
	} })`)
	e := s.editor(doc{}).open()
	e.answers = []any{picks("dog")}
	s.inOrder(e.prompt("/quiz"), "'content':'Ask','priority':'medium','status':'in_progress'", "null,null,dog")

	e = s.editor(doc{"elicitation": doc{"form": doc{}}}).open()
	e.answers = []any{doc{"action": "accept", "content": doc{"answer": "Rex"}}, doc{"action": "accept", "content": doc{"answer": "cat"}}}
	s.inOrder(e.prompt("/quiz"), "elicitation/create", "'message':'Name?'", "'const':'cat'", "Rex,null,cat", "!Key?")
}

func TestACPTakesResourcesImagesAndServers(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "Seen.", Repeat: scripted.Forever})
	e := s.editor(doc{})
	program, _ := exec.LookPath("mcp-server")
	server := doc{"name": "own", "command": program, "args": []string{}, "env": []doc{{"name": "MCP_STARTS", "value": e.project() + "/starts"}}}
	e.open(server).prompt("Look at", doc{"type": "resource_link", "name": "a", "uri": "file://" + e.project() + "/a%20b.txt"},
		doc{"type": "resource", "resource": doc{"uri": "file://" + e.project() + "/c.go#L1:2", "text": "package c"}},
		doc{"type": "image", "mimeType": "image/png", "data": picture()})
	s.inOrder(s.lastSent(), "Look at ./a b.txt ./c.go#L1:2", "package c", "data:image/png;base64,")
	s.inOrder(string(s.model.Requests()[0].Body()), "mcp__own__")
	s.inOrder(e.prompt("And", doc{"type": "image", "mimeType": "image/png", "data": "AAAA"}), "-32602", "cannot be decoded")

	first := e.session
	e.open().prompt("Hi")
	s.inOrder(string(s.model.Requests()[1].Body()), "!mcp__own__", "!Look at")
	e.open(server).prompt("Hi")
	e.call("session/close", doc{"sessionId": first})
	s.inOrder(spoken(e.prompt("/mcp")), "own", "!failed")
	started := s.pids("starts")
	if len(started) != 1 {
		t.Error("two sessions must share one server, and it ran as", started)
	}
	e.call("session/close", doc{"sessionId": e.session})
	s.ended(started[0])
}

func TestACPRetriesAndCompacts(t *testing.T) {
	long := scripted.Reply{When: scripted.Main, Text: strings.Repeat("word ", 200), Repeat: 4}
	s := newStage(t, summarising(), brokenOff("Hello, wo"), scripted.Reply{Text: "Hello, world.", Chunk: 5},
		brokenOff("First try"), scripted.Reply{Text: "First, again."}, long, overflowing(), scripted.Reply{Text: "Fits."},
		scripted.Reply{Text: "Cut", Finish: "length"}, scripted.Reply{Status: 401, Body: "no"})
	e := s.editor(doc{}).open()
	for _, want := range []string{"Hello, world.", "First try\n\nThe reply broke off, and starts again.\n\nFirst, again."} {
		if got := spoken(e.prompt("Hi")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for range long.Repeat {
		e.prompt("More")
	}
	s.inOrder(spoken(e.prompt("Last")), "The context overflowed", "Retrying.\n\nFits.")
	s.inOrder(e.prompt("Go"), "max_tokens")
	s.inOrder(e.prompt("Go"), "'code':-32603", "401")
}

func TestACPStopsWork(t *testing.T) {
	for _, how := range []string{"cancel", "vanish", "terminate"} {
		t.Run(how, func(t *testing.T) {
			s := newStage(t, lingering(), scripted.Reply{Text: "Next."})
			e := s.editor(doc{}).open()
			e.begin("Wait")
			pid := s.pids("pid")[0]
			switch how {
			case "cancel":
				e.send(doc{"method": "session/cancel", "params": doc{"sessionId": e.session}})
				s.inOrder(e.response(), "'status':'failed'", "'stopReason':'cancelled'")
				s.inOrder(e.prompt("On"), "Next.", "end_turn")
			case "vanish":
				s.must(e.in.Close())
				s.must(e.agent.Wait())
			default:
				s.must(e.agent.Cancel())
			}
			s.ended(pid)
		})
	}
}

func TestACPSurvivesBadInput(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "Alive."})
	e := s.editor(doc{})
	request := func(method, params string) string {
		return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 7, "method": %q, "params": %s}`, method, params)
	}
	for line, want := range map[string][]string{
		`{"jsonrpc": `:                       {"-32700", "'id':null"},
		`[1]`:                                {"-32600"},
		`{"id": 7}`:                          {"-32600", "'id':7"},
		request("nope", "{}"):                {"-32601"},
		request("session/new", `{"cwd": 1}`): {"-32602"},
		request("session/new", `{"cwd": "here", "mcpServers": []}`):                            {"-32602", "absolute"},
		request("session/new", `{"cwd": "/no/such", "mcpServers": []}`):                        {"/no/such does not exist"},
		request("session/prompt", `{"sessionId": "x", "prompt": []}`):                          {"-32002", "no session"},
		request("session/load", `{"sessionId": "../x", "cwd": "`+s.dir+`", "mcpServers": []}`): {"-32002"},
		request("session/new", `"`+strings.Repeat("x", 11<<20)+`"`):                            {"over 10 MiB", "'id':7"},
	} {
		_, err := io.WriteString(e.in, line+"\r\n\r\n")
		s.must(err)
		s.inOrder(e.response(), want...)
	}
	s.inOrder(e.open().prompt(" "), "the prompt is empty")
	s.inOrder(e.prompt("Hi"), "Alive.", "end_turn")

	s.configure(`"autocompact": "lots"`)
	s.inOrder(e.call("session/new", doc{"cwd": e.project(), "mcpServers": []doc{}}), "'error'", "autocompact")
	e.request("session/list", doc{})
	s.must(e.in.Close())
	s.inOrder(e.response(), "'title':'Hi'")
}

func TestACPWithTheOfficialClient(t *testing.T) {
	write := callOf("write", doc{"path": "a.txt", "content": "new\n"})
	write.Reasoning = "Hmm."
	s := newStage(t, write, scripted.Reply{Text: "Done.", Chunk: 2}, scripted.Reply{Text: "Never ends", Stall: true})
	s.inOrder(s.withOfficialClient("@agentclientprotocol/sdk@2.14.0", "acp.mjs"),
		"available_commands_update", "agent_thought_chunk", "'tool_call'", "asked: allow_once", "'type':'diff'", "usage_update", "end_turn",
		"cancelled", "listed: Write it", "user_message_chunk", "'type':'diff'", "'text':'Done.'", "loaded")
}

func TestACPOffersPickersForTheModeAndTheModel(t *testing.T) {
	s := newStage(t)
	s.env = []string{"XAI_API_KEY=xai-secret"}
	e := s.editor(doc{}).open()
	pick := func(id, value string) []doc {
		return e.call("session/set_config_option", doc{"sessionId": e.session, "configId": id, "value": value})
	}
	s.inOrder(e.call("session/new", doc{"cwd": e.project(), "mcpServers": []doc{}}), "'category':'model','currentValue':'mock/m'", "'value':'xai/", "!'value':'openai/")
	s.inOrder(pick("approvals", "manual"), "'result'", "'category':'mode','currentValue':'manual'")
	s.inOrder(pick("approvals", "revoke 1"), "'code':-32602")
	s.inOrder(e.prompt("/model mock/other"), "'currentValue':'mock/other'", "config_option_update")
	s.inOrder(e.prompt("/approvals auto"), "'currentValue':'auto'", "config_option_update")
}
