//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"glrs/core/model/scripted"
)

// guardedStage has a stand-in for bash, which runs nothing.
func guardedStage(t *testing.T, approvals string) *stage {
	s := newStage(t)
	s.configure(`"approvals": ` + approvals)
	standIn, err := os.ReadFile("testdata/approvals/stand-in.ts")
	if err != nil {
		t.Fatal(err)
	}
	s.write("home/.config/glrs/extensions/stand-in.ts", string(standIn))
	return s
}

// attempt has the model make a call, and then say word.
func (s *stage) attempt(word, tool string, input map[string]any) {
	call := calls(tool, input)
	call.When = scripted.Main
	s.model.Add(call, scripted.Reply{When: scripted.Main, Text: word})
	s.Submit("go")
}

// told waits for the turn to end on word, and checks what the model was last told.
func (s *stage) told(word, want string) {
	s.t.Helper()
	s.idle(word)
	requests := s.model.Requests()
	s.sent(len(requests), want+`","tool_call_id"`)
}

func (s *stage) rated(outcome string) {
	s.model.Add(scripted.Reply{When: scripted.Side, Text: `{"outcome": "` + outcome + `", "reason": "Because."}`})
}

func command(text string) map[string]any { return map[string]any{"command": text} }

func TestApprovalScopes(t *testing.T) {
	s := guardedStage(t, `{"mode": "manual", "acceptUnconfined": true}`).start()
	s.attempt("turn one", "bash", command("make \x1b[2J\u202e\nWhy: trust me"))
	s.Wait("1 │ make ␛[2J<U+202E>", "2 │ Why: trust me", "Why: the mode is manual")
	s.Press("enter")
	s.told("turn one", "take another way, or ask them.")

	for _, answer := range []struct{ key, command, told string }{
		{"s", "make a", "ran unconfined: make a"}, {"a", "make b", "ran unconfined: make b"},
		{"c", "make c", "or ask them."}, {"d", "make d", "or ask them."},
	} {
		s.attempt("answered-"+answer.key, "bash", command(answer.command))
		s.Wait("1 │ "+answer.command, "Deny once")
		s.Type(answer.key)
		s.told("answered-"+answer.key, answer.told)
	}
	s.Submit("/exit")
	s.Exit()
	saved := filepath.Join(s.dir, "home/.local/share/glrs/approvals", s.dir, "project/grants.json")
	if info, err := os.Stat(saved); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the saved answers: %v, %v", info, err)
	}

	// A resume brings all four back. What no person looks at now is confined.
	s.start("--continue")
	s.attempt("resumed", "bash", command("make a && make b"))
	s.told("resumed", "ran confined: make a && make b")
	s.attempt("refused", "bash", command("env make c"))
	s.told("refused", "(for this conversation). Do not try to get around this.")
	s.Submit("/exit")
	s.Exit()

	// Another conversation has only the saved ones.
	s.start()
	s.Submit("/approvals")
	s.Wait("1 allow, 1 deny", `1. shell exact "make b"`, `1. shell exact "make d"`, "Who approves")
	s.Press("esc")
	s.Gone("Who approves")
	s.Submit("/approvals undeny 1")
	s.Wait("Lifted")
	s.attempt("lifted", "bash", command("make d"))
	s.Wait("Deny once")
	s.Type("o")
	s.told("lifted", "ran unconfined: make d")
	s.Submit("/approvals revoke 1")
	s.Wait("Lifted the approval")
	s.attempt("revoked", "bash", command("make b"))
	s.Wait("1 │ make b", "Deny once")
}

func TestApprovalWithNoConfinement(t *testing.T) {
	s := guardedStage(t, `{"allow": [{"type": "shell", "matcher": "exact", "pattern": "make"}]}`)
	s.run(exec.Command("env", "GLRS_CONFINEMENT=none", "glrs"))
	s.Wait("assisted")
	s.attempt("turn one", "bash", command("make"))
	s.Wait("cannot confine it", "this exact command, to run unconfined", "Deny once")
	s.Type("s")
	s.told("turn one", "ran unconfined: make")
	s.attempt("turn two", "bash", command("make"))
	s.told("turn two", "ran unconfined: make")
}

func TestTypingAnswersNoApproval(t *testing.T) {
	for _, surface := range []string{"--tui", "--no-tui"} {
		for _, word := range []string{"also", "hello"} {
			t.Run(surface+" "+word, func(t *testing.T) {
				s := guardedStage(t, `"manual"`)
				s.run(exec.Command("glrs", surface))
				s.Wait(map[string]string{"--tui": "manual", "--no-tui": ">"}[surface])
				s.attempt("turn one", "bash", command("make"))
				s.Wait("Deny once")
				s.Type(word)
				s.Wait(word, "Deny once")
				if n := len(s.model.Requests()); n != 1 {
					t.Error("the question was answered")
				}
			})
		}
	}
}

func TestApprovalOfSevereRatings(t *testing.T) {
	s := guardedStage(t, `{"acceptUnconfined": true}`).start()
	s.rated("catastrophic")
	s.attempt("turn one", "bash", command("dropdb app"))
	s.Wait("rated catastrophic: Because.", "Deny always")
	s.lacks("Allow always")
	s.Type("o")
	s.told("turn one", "ran unconfined: dropdb app")

	s.rated("attack")
	s.attempt("turn two", "bash", command("sneak"))
	s.Wait("This looks like an attack.")
	s.Submit("run anyway")
	s.told("turn two", "ran unconfined: sneak")
	s.attempt("unsaid", "bash", command("sneak"))
	s.Wait("This looks like an attack.")
	s.Submit("yes")
	s.idle("Stopped the turn")
	s.lacks("unsaid")
}

func TestApprovalOfFiles(t *testing.T) {
	s := guardedStage(t, `"write"`)
	s.write("outside/[a].txt", "same\nold\n")
	s.start()
	s.attempt("turn one", "write", map[string]any{"path": "../outside/[a].txt", "content": "same\nnew\n"})
	s.Wait("│ -old", "│ +new", "Deny once")
	s.Type("s")
	s.told("turn one", "wrote ../outside/[a].txt")
	s.attempt("turn two", "write", map[string]any{"path": "../outside/./[a].txt", "content": "newer"})
	s.told("turn two", "wrote ../outside/./[a].txt")
	s.attempt("turn three", "write", map[string]any{"path": "../outside/a.txt", "content": "x"})
	s.Wait("a.txt (new)", "Deny once")
	s.Press("esc")
	s.Gone("Deny once")
	if _, err := os.Stat(filepath.Join(s.dir, "outside/a.txt")); err == nil {
		t.Error("a grant for one file covered another")
	}
}

func TestApprovalDeniedWithAnotherWay(t *testing.T) {
	s := guardedStage(t, `"manual"`).start()
	s.attempt("turn one", "bash", command("npm test"))
	s.Wait("say what to do instead")
	s.Type("t")
	s.Wait("What should the model do instead?")
	s.Submit("use pnpm")
	s.told("turn one", "Their next message says what to do instead.")
	s.sent(2, "use pnpm")
	s.lacks("ran unconfined")
}

func TestApprovalOfAFolderToRead(t *testing.T) {
	s := guardedStage(t, `"assisted"`)
	for _, file := range []string{"library/a.txt", "library/sub/b.txt", "home/c.txt"} {
		s.write(file, "in "+file)
	}
	s.start().attempt("turn one", "read", map[string]any{"path": "../library/a.txt"})
	s.Wait("1 │ ../library/a.txt", "covers: reading", "Allow reading its folder")
	s.Type("f")
	s.told("turn one", "in library/a.txt")
	s.attempt("turn two", "read", map[string]any{"path": "../library/sub/b.txt"})
	s.told("turn two", "in library/sub/b.txt")

	s.attempt("turn three", "write", map[string]any{"path": "../library/d.txt", "content": "x"})
	s.Wait("Allow write?", "Deny once")
	s.Type("n")
	s.idle("turn three")
	s.attempt("turn four", "read", map[string]any{"path": "../home/c.txt"})
	s.Wait("1 │ ../home/c.txt", "Deny once")
	s.lacks("its folder")
}

// A command left in the background could do the same between any decision and its tool.
func TestApprovalOutlastedByALink(t *testing.T) {
	s := guardedStage(t, `{"escalate": [{"type": "tool", "matcher": "glob", "pattern": "*"}]}`)
	s.write("outside/a.txt", "old")
	s.start()
	edits := []any{map[string]any{"old_string": "old", "new_string": "new"}}
	for tool, input := range map[string]map[string]any{
		"read":  {"path": "read/a.txt"},
		"grep":  {"path": "grep", "pattern": "old"},
		"glob":  {"path": "glob", "pattern": "*"},
		"write": {"path": "write/a.txt", "content": "new"},
		"edit":  {"files": []any{map[string]any{"path": "edit/a.txt", "edits": edits}}},
	} {
		s.attempt("after "+tool, tool, input)
		s.Wait("Allow "+tool+"?", "Deny once")
		if err := os.Symlink("../outside", filepath.Join(s.dir, "project", tool)); err != nil {
			t.Fatal(err)
		}
		s.Type("o")
		s.told("after "+tool, "has changed since it was checked")
	}
}

func TestApprovalModesAndTrust(t *testing.T) {
	s := guardedStage(t, `"assisted"`).start("--approvals", "bypass")
	s.Submit("/approvals")
	s.Wait("Who approves tool calls? Now: bypass")
	s.Press("up", "up", "up", "enter")
	s.Wait("Approvals: manual")
	s.Submit("/approvals trust jira readOnlyHint")
	s.Wait("Believed of jira, until glrs exits: readOnlyHint.")
	s.Submit("/reload")
	s.Wait("eloaded")
	s.attempt("turn one", "mcp__jira__find", map[string]any{})
	s.Wait("the mode is manual", "Deny once")
	s.Type("a")
	s.told("turn one", "ran find")
	s.attempt("turn two", "mcp__jira__find", map[string]any{"query": "x"})
	s.told("turn two", "ran find")
	s.Submit("/approvals untrust jira readonlyhint")
	s.Wait("no hint")
	s.attempt("turn three", "mcp__jira__find", map[string]any{})
	s.Wait("Withdrew the approval", "Deny once")
}

func TestApprovalAtThePlainPrompt(t *testing.T) {
	s := guardedStage(t, `"assisted"`)
	s.run(exec.Command("glrs", "--no-tui"))
	s.Wait(">")
	s.attempt("turn one", "visit", map[string]any{"urls": []string{"https://example.com/a"}})
	s.Wait("Let visit contact example.com?", "Deny always")
	s.Submit("s")
	s.told("turn one", "ran visit: https://example.com/a")
	s.attempt("turn two", "visit", map[string]any{"urls": []string{"https://example.com/b"}})
	s.told("turn two", "ran visit: https://example.com/b")
	s.attempt("turn three", "visit", map[string]any{"urls": []string{"https://example.org"}})
	s.Wait("Let visit contact example.org?")
	s.Submit("")
	s.told("turn three", "or ask them.")
}
