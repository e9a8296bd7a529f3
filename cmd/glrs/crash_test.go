//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"glrs/core/model/scripted"
)

// With GLRS_TEST_CRASH, the program crashes once the file "crash" appears.
func init() {
	how := os.Getenv("GLRS_TEST_CRASH")
	if how == "" {
		return
	}
	go func() {
		for os.Remove("crash") != nil {
			time.Sleep(10 * time.Millisecond)
		}
		if how == "panic" {
			panic("broken by " + os.Getenv("ACME_TOKEN"))
		}
		debug.SetMaxStack(1 << 20)
		var deeper func() int
		deeper = func() int { return deeper() + 1 }
		deeper()
	}()
}

func TestCrashLeavesARedactedReport(t *testing.T) {
	for _, c := range []struct{ kind, args string }{{"panic", "code"}, {"fatal error", "--no-tui code"}, {"panic", "-p"}} {
		t.Run(c.args, func(t *testing.T) {
			s := newStage(t, calls("read", map[string]any{"path": "none"}), scripted.Reply{Text: "so far", Stall: true})
			s.configure(`"debugDump": {"redact": false}`)
			s.env = []string{"GLRS_TEST_CRASH=" + c.kind, "ACME_TOKEN=hunter2"}
			s.run(exec.Command("sh", "-c", `before=$(stty -g); glrs `+c.args+` "it is hunter2"
				status=$?; test "$(stty -g)" = "$before" && echo "as before, status $status."; read -r line`))
			s.sent(2, "hunter2")
			s.write("project/crash", "")
			s.Wait("as before, status 2.", "glrs crashed", "To go on: glrs --resume")
			s.restored()

			paths, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/share/glrs/debug-dumps/crash-*/crash.json"))
			if len(paths) != 1 || !strings.Contains(s.Output(), paths[0]) {
				t.Fatalf("the reports are %q", paths)
			}
			data, _ := os.ReadFile(paths[0])
			var report struct {
				Kind           string
				DebugLogTail   []string
				TranscriptTail []struct{ Text string }
			}
			if err := json.Unmarshal(data, &report); err != nil || report.Kind != c.kind || len(report.DebugLogTail) == 0 ||
				len(report.TranscriptTail) != 3 || strings.Contains(string(data), "hunter2") || !strings.Contains(string(data), "crash_test.go") {
				t.Errorf("%v: %s", err, data)
			}
		})
	}
}
