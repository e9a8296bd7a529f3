//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

// onScreen tests the examples that draw. Each gets a stage that has not started.
var onScreen = map[string]func(s *stage){
	"assumptions": func(s *stage) {
		s.model.Add(calls("assume", map[string]any{"guess": "tabs"}), scripted.Reply{Text: "planned"})
		s.start("code", "plan").idle("planned")
		s.Wait("Assumed: tabs", "1 noted")
		s.Submit("exit")
		s.Exit()
		s.start("--continue").Wait("Assumed: tabs")
	},
	"snippets": func(s *stage) {
		s.model.Add(scripted.Reply{Text: "ok"})
		s.start().Type("fix it ;sm")
		s.Wait("Make the smallest")
		s.Type("\t\r")
		s.sent(1, "fix it Make the smallest change")
	},
	"git-branch": func(s *stage) {
		project := filepath.Join(s.dir, "project")
		_ = os.RemoveAll(filepath.Join(project, ".git"))
		if err := exec.Command("git", "init", "-b", "topic", project).Run(); err != nil {
			s.t.Fatal(err)
		}
		s.start().Wait("⎇ topic")
	},
	"pins": func(s *stage) {
		s.start().Submit("/pin milk")
		s.Wait("📌 milk")
		s.Press("ctrl+p")
		s.Wait("Pins (any key", "📌 milk")
		s.Press("x")
		s.Gone("Pins (any key")
	},
	"focus": func(s *stage) {
		project, _ := filepath.EvalSymlinks(filepath.Join(s.dir, "project"))
		s.model.Add(scripted.Reply{Reasoning: "hm", Text: "see `" + project + "/a.go`"}, stalls)
		s.start("code", "hi").Wait("see a.go")
		s.lacks("Thought")
		s.Submit("more")
		s.Wait("· writing ·")
	},
	"nord": func(s *stage) {
		s.start().Submit("/wt help")
		s.Wait("wt doctor")
		s.colourOf("wt doctor", 0x7b, 0x88, 0xa1)
	},
}

// TestExamples runs each example's test, and fails for one that has none or is not in the README.
func TestExamples(t *testing.T) {
	folder, _ := filepath.Abs("../../examples/extensions")
	paths, _ := filepath.Glob(filepath.Join(folder, "*.ts"))
	readme, err := os.ReadFile(filepath.Join(folder, "README.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ts")
		if strings.HasSuffix(name, ".test") {
			continue
		}
		if !strings.Contains(string(readme), "("+name+".ts)") {
			t.Errorf("the README lacks %s", name)
		}
		if name == "oauth-provider" { // oauth_test.go runs it against a login server.
			continue
		}
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			if test := onScreen[name]; test != nil {
				source, _ := os.ReadFile(path)
				s.write("home/.config/glrs/extensions/"+name+".ts", string(source))
				test(s)
				return
			}
			if _, err := os.Stat(filepath.Join(folder, name+".test.ts")); err != nil {
				t.Fatalf("%s has no test", name)
			}
			if s.run(exec.Command("glrs", "ext", "test", path)); s.Exit() != 0 {
				t.Error(s.Output())
			}
		})
	}
}
