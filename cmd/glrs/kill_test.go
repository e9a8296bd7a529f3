//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"glrs/core/model/scripted"
)

// TestKillLosesNothing kills 200 runs, each a resume of the one before it in its
// chain. The scripted model refuses any request whose calls and results do not pair.
func TestKillLosesNothing(t *testing.T) {
	for chain := range uint64(10) {
		t.Run(fmt.Sprint("seed", chain), func(t *testing.T) {
			read := scripted.Call{Name: "read", Input: map[string]any{"path": "note"}}
			s := newStage(t,
				scripted.Reply{When: scripted.Side, Repeat: scripted.Forever, Text: "summary"},
				scripted.Reply{Match: "last-words", Text: "done"},
				scripted.Reply{Repeat: scripted.Forever, Text: "step {{n}}", Calls: []scripted.Call{read, read, read}})
			s.write("project/note", "kept")
			if chain%2 == 1 {
				s.configure(`"autocompact": 4000`)
			}
			random, run := rand.New(rand.NewPCG(chain, 0)), killedRuns{stage: s}
			for range 20 {
				run.killAfter(random.IntN(25), time.Duration(random.IntN(1500))*time.Microsecond)
			}
			if out, err := run.command("last-words").CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}

			saved, _ := os.ReadFile(run.file)
			for _, entry := range run.told {
				if !bytes.Contains(saved, entry) {
					t.Fatalf("the log lacks %s", entry)
				}
			}
			requests := s.model.Requests()
			for _, request := range requests {
				if request.Err != nil {
					t.Fatalf("an invalid request: %v", request.Err)
				}
			}
			last := requests[len(requests)-1].Body()
			for _, step := range run.steps {
				if chain%2 == 0 && !bytes.Contains(last, fmt.Appendf(nil, "%q", step)) {
					t.Fatalf("the last request lacks %s", step)
				}
			}
		})
	}
}

// killedRuns are the runs of one session, and what they reported before they died.
type killedRuns struct {
	*stage
	file  string
	told  [][]byte
	steps []string
}

func (r *killedRuns) command(prompt string) *exec.Cmd {
	cmd := exec.Command("glrs", "-p", "--json", prompt)
	if len(r.told) > 0 {
		cmd.Args = append(cmd.Args, "--continue")
	}
	cmd.Dir = filepath.Join(r.dir, "project")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(r.dir, "home"), "GLRS_OFFLINE=1"}
	return cmd
}

// killAfter starts a run, and kills it a while after one of its events.
func (r *killedRuns) killAfter(events int, while time.Duration) {
	cmd := r.command("go on")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); events-- {
		if events == 0 {
			time.AfterFunc(while, func() { _ = cmd.Process.Kill() })
		}
		var event struct {
			Type, Text, File string
			Index            *int
		}
		if json.Unmarshal(lines.Bytes(), &event) != nil {
			continue // the kill tore it
		}
		if _, entry, _ := bytes.Cut(lines.Bytes(), []byte(",")); event.Index != nil {
			r.told = append(r.told, bytes.Clone(entry))
		}
		switch event.Type {
		case "session":
			r.file = event.File
		case "assistant":
			r.steps = append(r.steps, event.Text)
		}
	}
	if _ = cmd.Wait(); cmd.ProcessState.Exited() {
		r.t.Fatalf("the run ended by itself: %s", &stderr)
	}
}
