package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"glrs/core/mcp/mcptest"
	"glrs/core/model/scripted"
	"glrs/core/session"
	"glrs/core/shell/confine"
)

// TestMain puts the real program on PATH as glrs.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"glrs": checkedMain, "mcp-server": mcptest.Main})
}

// TestScript runs testdata/script. Each script starts in $WORK/project, which is
// a project root, with HOME at $WORK/home and a scripted model of its own.
//
// The user's config is the archive's config.json, in which $MOCK stands for the
// keys that select that model and $MODEL_URL for its address; by default it has
// only those keys. Approvals are bypassed unless it sets them.
// The archive's ext/ becomes ~/.config/agents/extensions.
func TestScript(t *testing.T) { testscript.Run(t, scriptParams()) }

func scriptParams() testscript.Params {
	return testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup:               setUp,
		Condition:           confines,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"reply": reply, "replies": replies, "request": request, "requests": requests,
			"await": await, "exits": exits, "session": latestSession,
		},
	}
}

// confines is the condition [confines:TIER]: whether this machine offers that tier or a higher one.
func confines(condition string) (bool, error) {
	want, ok := strings.CutPrefix(condition, "confines:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	var box confine.Box
	defer box.Close()
	tier, _ := box.Tier()
	return runtime.GOOS == "linux" && (tier == confine.Full || string(tier) == want), nil
}

func setUp(env *testscript.Env) error {
	server := scripted.Start()
	env.Defer(server.Close)
	env.Values["model"] = server

	home := filepath.Join(env.WorkDir, "home")
	env.Cd = filepath.Join(env.WorkDir, "project")
	repository, _ := filepath.Abs("../..")
	env.Setenv("HOME", home)
	env.Setenv("EXT", filepath.Join(home, ".config/agents/extensions"))
	env.Setenv("CONFIG", filepath.Join(home, ".config/glrs/config.json"))
	env.Setenv("MODEL_URL", server.URL)
	env.Setenv("REPOSITORY", repository)
	env.Setenv("GLRS_OFFLINE", "1")
	for _, dir := range []string{"project/.git", "home/.config/glrs", "home/.config/agents", "ext"} {
		if err := os.MkdirAll(filepath.Join(env.WorkDir, dir), 0o755); err != nil {
			return err
		}
	}

	config, err := os.ReadFile(filepath.Join(env.WorkDir, "config.json"))
	if err != nil {
		config = []byte("{$MOCK}")
	}
	filled := strings.NewReplacer(
		"$MOCK", fmt.Sprintf(`"model": "mock/m", "providers": {"mock": {"api": %q}}%s`, server.URL, unguarded(string(config))),
		"$MODEL_URL", server.URL,
	).Replace(string(config))
	return errors.Join(
		os.WriteFile(env.Getenv("CONFIG"), []byte(filled), 0o644),
		os.Rename(filepath.Join(env.WorkDir, "ext"), env.Getenv("EXT")),
	)
}

// unguarded returns the key that turns approvals off, after a comma, unless config sets them itself.
func unguarded(config string) string {
	if strings.Contains(config, `"approvals":`) {
		return ""
	}
	return `, "approvals": "bypass"`
}

func modelOf(ts *testscript.TestScript) *scripted.Server { return ts.Value("model").(*scripted.Server) }

// reply JSON...: adds replies to the model's script.
func reply(ts *testscript.TestScript, _ bool, args []string) {
	parsed, err := scripted.Parse([]byte(strings.Join(args, "\n")))
	ts.Check(err)
	modelOf(ts).Add(parsed...)
}

// replies FILE: adds the replies in a file of the archive.
func replies(ts *testscript.TestScript, neg bool, args []string) {
	reply(ts, neg, []string{ts.ReadFile(filepath.Join(ts.Getenv("WORK"), args[0]))})
}

// request [-raw] N: puts the Nth request on stdout, or with -1 the last. Unless raw, it reads
//
//	tools: bash read
//	system: ...
//	user: ...
//	assistant: ...
//	call ID NAME INPUT
//	result ID: ...
func request(ts *testscript.TestScript, _ bool, args []string) {
	all := modelOf(ts).Requests()
	n := number(ts, args[len(args)-1])
	if n < 0 {
		n += len(all) + 1
	}
	if n < 1 || n > len(all) {
		ts.Fatalf("the model got %d requests", len(all))
	}
	body, out := all[n-1].Body(), ts.Stdout()
	if args[0] == "-raw" {
		fmt.Fprintf(out, "%s\n", body)
		return
	}
	type function struct {
		ID       string
		Function struct{ Name, Arguments string }
	}
	var sent struct {
		Tools    []function
		Messages []struct {
			Role    string
			Content any
			Calls   []function `json:"tool_calls"`
			CallID  string     `json:"tool_call_id"`
		}
	}
	ts.Check(json.Unmarshal(body, &sent))
	fmt.Fprint(out, "tools:")
	for _, tool := range sent.Tools {
		fmt.Fprint(out, " ", tool.Function.Name)
	}
	fmt.Fprintln(out)
	for _, m := range sent.Messages {
		if m.Role == "tool" {
			m.Role = "result " + m.CallID
		}
		if m.Content != nil && m.Content != "" {
			fmt.Fprintf(out, "%s: %v\n", m.Role, m.Content)
		}
		for _, call := range m.Calls {
			fmt.Fprintln(out, "call", call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
}

// requests N: checks how many requests the model got.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	if got := len(modelOf(ts).Requests()); got != number(ts, args[0]) {
		ts.Fatalf("the model got %d requests", got)
	}
}

// await N | await FILE: waits for the Nth request, or for a file to exist.
func await(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if n, err := strconv.Atoi(args[0]); err == nil {
		_, err = modelOf(ts).Wait(ctx, n)
		ts.Check(err)
		return
	}
	for {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		ts.Check(ctx.Err())
		time.Sleep(10 * time.Millisecond)
	}
}

// exits STATUS PROGRAM ARGS...: exec, for a given exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != number(ts, args[0]) {
		ts.Fatalf("exit status %d", got)
	}
}

// session: sets $ID and $LOG to the project's latest session and its file.
func latestSession(ts *testscript.TestScript, _ bool, _ []string) {
	store := session.Store{Dir: filepath.Join(ts.Getenv("HOME"), ".local/share/glrs/sessions")}
	id, err := store.Latest(filepath.Join(ts.Getenv("WORK"), "project"))
	ts.Check(err)
	ts.Setenv("ID", id)
	ts.Setenv("LOG", filepath.Join(store.Dir, id+".jsonl"))
}

func number(ts *testscript.TestScript, word string) int {
	n, err := strconv.Atoi(word)
	ts.Check(err)
	return n
}
