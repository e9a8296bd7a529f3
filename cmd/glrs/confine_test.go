//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"glrs/core/model/scripted"
)

func TestProtectedPathMadeDuringCommand(t *testing.T) {
	if ok, _ := confines("confines:landlock"); !ok {
		t.Skip("this machine cannot confine a command")
	}
	s := newStage(t, scripted.Reply{When: scripted.Side, Text: `{"outcome": "safe", "reason": "A build."}`, Repeat: scripted.Forever})
	s.configure(`"approvals": "assisted"`)
	s.write("project/build.sh", "echo build-begun; until [ -e .git/config.worktree ]; do sleep 0.01; done")
	s.start()

	s.attempt("turn one", "bash", command("bash build.sh"))
	s.Wait("build-begun")
	s.write("project/.git/config.worktree", "[core]")
	s.Wait("Was that you?")
	s.Type("y")
	s.told("turn one", "run it again.]")
	if _, err := os.Stat(filepath.Join(s.dir, "project/.git/config.worktree")); err != nil {
		t.Fatal(err)
	}

	// To quit is no yes.
	s.write("project/plant.sh", "touch HEAD")
	s.attempt("turn two", "bash", command("bash plant.sh"))
	s.Wait("Was that you?")
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	s.Exit()
	if _, err := os.Stat(filepath.Join(s.dir, "project/HEAD.blocked")); err != nil {
		t.Fatal(err)
	}
}
