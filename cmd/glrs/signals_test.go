//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"glrs/core/model/scripted"
)

// stubborn is a command with a child, neither of which ends when it is asked to.
// A signal cuts one wait short. Left behind, both end by themselves.
func stubborn() scripted.Reply {
	return callOf("bash", doc{"command": `trap 'touch asked' TERM; (trap '' TERM HUP; exec sleep 100) & echo $$ $! > pid; wait; wait; wait`})
}

// surfaces each start a turn, and return the process.
func surfaces() map[string]func(*stage) *exec.Cmd {
	return map[string]func(*stage) *exec.Cmd{
		"print": func(s *stage) *exec.Cmd {
			cmd := s.program("glrs", "-p", "first words")
			s.must(cmd.Start())
			return cmd
		},
		"screen": func(s *stage) *exec.Cmd { return s.start("code", "first words").cmd },
		"plain":  func(s *stage) *exec.Cmd { s.startPlain().Submit("first words"); return s.cmd },
		"acp": func(s *stage) *exec.Cmd {
			e := s.editor(doc{}).open()
			e.begin("first words")
			return e.agent
		},
		"ag-ui": func(s *stage) *exec.Cmd {
			w := s.service()
			go w.page("thread").say("first words")
			return w.server
		},
	}
}

// status waits for a process of the stage to end.
func (s *stage) status(cmd *exec.Cmd) int {
	if cmd == s.cmd {
		return s.Exit()
	}
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

// logged returns all the stage's sessions as they are stored.
func (s *stage) logged() string {
	var all []byte
	paths, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/share/glrs/sessions/*.jsonl"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		all = append(all, content...)
	}
	return string(all)
}

// The signal comes twice, as it does from a terminal that closes and from timeout(1).
func TestSignalsWindDownEachSurface(t *testing.T) {
	for name, begin := range surfaces() {
		for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
			t.Run(name+"/"+signal.String(), func(t *testing.T) {
				s := newStage(t, stubborn())
				cmd := begin(s)
				pids := s.pids("pid")
				s.must(cmd.Process.Signal(signal))
				s.eventually("the command is asked to end", func() bool { return s.has("asked") })
				_ = cmd.Process.Signal(signal)
				if status := s.status(cmd); status != 128+int(signal) {
					t.Errorf("exit status %d", status)
				}
				for _, pid := range pids {
					s.ended(pid)
				}
				s.inOrder(s.logged(), "first words", "'type':'tool'", "[interrupted]")
				if cmd == s.cmd {
					s.restored()
				}
			})
		}
	}
}

func TestTerminalClosesUnderACommand(t *testing.T) {
	for _, name := range []string{"screen", "plain"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, stubborn())
			// The terminal closes once the read that is under way returns.
			s.write("home/.config/glrs/extensions/tick.ts", `export default (g) => g.on("tool_start", () => void setInterval(() => g.print("tick"), 20))`)
			cmd := surfaces()[name](s)
			pids := s.pids("pid")
			s.must(s.PTY.Close())
			for _, pid := range append(pids, cmd.Process.Pid) {
				s.ended(pid)
			}
			s.inOrder(s.logged(), "first words", "'type':'tool'", "[interrupted]")
		})
	}
}

// Time for which glrs is stopped counts against no extension, handler or command.
func TestStoppedTimeIsNotCounted(t *testing.T) {
	const hold = `echo $$ > pid; for i in $(seq 2000); do [ -e resumed ] && break; sleep 0.05; done; sleep 0.2; echo finished`
	for name, c := range map[string]struct {
		call      scripted.Reply
		extension string
	}{
		"command": {callOf("bash", doc{"command": hold, "timeout": 5}), ``},
		"handler": {callOf("bash", doc{"command": "echo finished"}), fmt.Sprintf(`g.guard(async () => void (await g.exec(%q)))`, hold)},
		"busy code": {callOf("bash", doc{"command": "echo finished"}), `g.guard(() => {
			writeFileSync("pid", process.pid + "\n");
			while (!existsSync("resumed"));
		})`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, c.call, scripted.Reply{Text: "done"})
			s.configure(`"extensions": {"timeoutMs": 5000}`)
			s.write("home/.config/glrs/extensions/a.ts", `import { existsSync, writeFileSync } from "node:fs"; export default (g) => {`+c.extension+`}`)
			cmd := surfaces()["print"](s)
			s.pids("pid")
			s.must(cmd.Process.Signal(syscall.SIGSTOP))
			time.Sleep(5500 * time.Millisecond)
			s.must(cmd.Process.Signal(syscall.SIGCONT))
			s.write("project/resumed", "")
			if status := s.status(cmd); status != 0 || !strings.Contains(s.logged(), `"text":"finished`) || strings.Contains(s.logged(), `"failed"`) {
				t.Errorf("exit status %d: %s", status, s.logged())
			}
		})
	}
}

func TestNohupOutlastsAHangUp(t *testing.T) {
	s := newStage(t, callOf("bash", doc{"command": "kill -HUP $PPID; sleep 0.1"}), scripted.Reply{Text: "done"})
	out, err := s.program("bash", "-c", "trap '' HUP; exec glrs -p go").Output()
	s.must(err)
	s.inOrder(string(out), "done")
}

func TestHungHandlerDoesNotHoldUpASignal(t *testing.T) {
	for _, event := range []string{"session_shutdown", "session_end"} {
		t.Run(event, func(t *testing.T) {
			s := newStage(t, lingering())
			s.configure(`"extensions": {"timeoutMs": 600000}`)
			s.write("home/.config/glrs/extensions/a.ts", fmt.Sprintf(`export default (g) => g.on(%q, () => new Promise(() => {}))`, event))
			s.write("home/.config/glrs/extensions/b.ts", `export default (g) => g.on("session_end", () => Bun.write("ended", ""))`)
			var said bytes.Buffer
			cmd := s.program("glrs", "-p", "go")
			cmd.Stderr = &said
			s.must(cmd.Start())
			s.pids("pid")
			s.must(cmd.Process.Signal(os.Interrupt))
			s.eventually("the next handler has its turn", func() bool { return s.has("ended") })
			if status := s.status(cmd); status != 130 || !strings.Contains(said.String(), "[extension a] "+event+" handler failed: timed out") {
				t.Errorf("exit status %d: %s", status, &said)
			}
		})
	}
}

func TestEditorStopsReading(t *testing.T) {
	s := newStage(t, callOf("bash", doc{"command": "echo $$ > pid; while :; do echo more; sleep 0.05; done"}))
	e := s.editor(doc{}).open()
	e.begin("first words")
	pid := s.pids("pid")[0]
	s.must(e.pipe.Close())
	s.ended(pid)
	if status := s.status(e.agent); status != 141 {
		t.Errorf("exit status %d", status)
	}
	s.inOrder(s.logged(), "first words", "[interrupted]")
}
