//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"glrs/core/model/scripted"
)

type doc = map[string]any

// program returns a command that runs in the stage's project. It is ended with the test.
func (s *stage) program(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = filepath.Join(s.dir, "project"), s.t.Output()
	cmd.Env = append([]string{"HOME=" + filepath.Join(s.dir, "home"), "PATH=" + os.Getenv("PATH"), "GLRS_OFFLINE=1"}, s.env...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 20*time.Second
	s.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// inOrder checks that the JSON of got, or got itself if it is a string, has the parts in this order.
// In a part, ' stands for ". One that starts with ! must be nowhere.
func (s *stage) inOrder(got any, parts ...string) {
	s.t.Helper()
	whole, ok := got.(string)
	if !ok {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		s.must(encoder.Encode(got))
		whole = encoded.String()
	}
	rest := whole
	for _, part := range parts {
		part = strings.ReplaceAll(part, "'", `"`)
		if absent, negated := strings.CutPrefix(part, "!"); negated {
			ok = !strings.Contains(whole, absent)
		} else {
			_, rest, ok = strings.Cut(rest, part)
		}
		if !ok {
			s.t.Fatalf("want %s in:\n%.6000s", part, whole)
		}
	}
}

// lastSent returns the messages of the model's last request.
func (s *stage) lastSent() any {
	var sent struct{ Messages any }
	requests := s.model.Requests()
	s.must(requests[len(requests)-1].Err)
	s.must(json.Unmarshal(requests[len(requests)-1].Body(), &sent))
	return sent.Messages
}

func (s *stage) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("it never came about that", what)
		}
	}
}

// pids waits for a file of the project to list processes.
func (s *stage) pids(file string) (pids []int) {
	s.t.Helper()
	s.eventually(file+" is written", func() bool {
		listed, _ := os.ReadFile(filepath.Join(s.dir, "project", file))
		for word := range strings.FieldsSeq(string(listed)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
		return pids != nil
	})
	return pids
}

func (s *stage) ended(pid int) {
	s.t.Helper()
	s.eventually(fmt.Sprint(pid, " ends"), func() bool { return syscall.Kill(pid, 0) != nil })
}

func (s *stage) has(file string) bool {
	_, err := os.Stat(filepath.Join(s.dir, "project", file))
	return err == nil
}

func callOf(name string, input doc) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: name, Input: input}}}
}

func lingering() scripted.Reply {
	return callOf("bash", doc{"command": "echo $$ > pid; exec sleep 100"})
}

// brokenOff is a stream that ends after some text, and so is asked for again.
func brokenOff(said string) scripted.Reply {
	return scripted.Reply{Events: []string{fmt.Sprintf(`data: {"choices": [{"delta": {"content": %q}}]}`, said), ""}}
}

func overflowing() scripted.Reply {
	return scripted.Reply{When: scripted.Main, Status: 400, Body: `{"error": {"code": "context_length_exceeded", "message": "too long"}}`}
}

func summarising() scripted.Reply {
	return scripted.Reply{When: scripted.Side, Repeat: scripted.Forever, Text: "THE SUMMARY"}
}

func picture() string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2)))
	return base64.StdEncoding.EncodeToString(encoded.Bytes())
}

// withOfficialClient runs a script of testdata/clients, which drives glrs with a client from npm.
func (s *stage) withOfficialClient(pinned, script string, args ...string) string {
	s.t.Helper()
	if os.Getenv("GLRS_TEST_NPM") == "" {
		s.t.Skip("set GLRS_TEST_NPM=1 to install packages with npm")
	}
	source, err := os.ReadFile("testdata/clients/" + script)
	s.must(err)
	s.write("client/"+script, string(source))
	if out, err := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", filepath.Join(s.dir, "client"), pinned).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
	out, err := s.program("node", append([]string{filepath.Join(s.dir, "client", script)}, args...)...).Output()
	s.must(err)
	return string(out)
}
