//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"glrs/core/model/scripted"
	"glrs/core/shell"
)

// soakLength is short, unless GLRS_TEST_SOAK is set.
func soakLength(short, full int) int {
	if os.Getenv("GLRS_TEST_SOAK") != "" {
		return full
	}
	return short
}

// A reading is what a glrs at rest holds.
type reading struct {
	vitals
	Resident, Log                    int64
	Descriptors, Children, TempFiles int
}

func (r reading) String() string {
	const mib = 1 << 20
	return fmt.Sprintf("heap %.1f MiB, resident %.1f MiB, log %.1f MiB, %d goroutines, %d descriptors, %d children, %d temporary files",
		float64(r.Heap)/mib, float64(r.Resident)/mib, float64(r.Log)/mib, r.Goroutines, r.Descriptors, r.Children, r.TempFiles)
}

// A gauge takes readings of the next glrs that its stage starts.
type gauge struct {
	*stage
	listener net.Listener
	probe    net.Conn
}

func (s *stage) gauge() *gauge {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.t.Cleanup(func() { _ = listener.Close() })
	s.must(os.Mkdir(filepath.Join(s.dir, "temp"), 0o700))
	s.env = append(s.env, "GLRS_TEST_PROBE="+listener.Addr().String(), "TMPDIR="+filepath.Join(s.dir, "temp"))
	return &gauge{stage: s, listener: listener}
}

func (g *gauge) read(pid int) (r reading) {
	var err error
	if g.probe == nil {
		g.probe, err = g.listener.Accept()
		g.must(err)
	}
	_, err = g.probe.Write([]byte{0})
	g.must(err)
	g.must(json.NewDecoder(g.probe).Decode(&r.vitals))

	pages, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	g.must(err)
	resident, _ := strconv.Atoi(strings.Fields(string(pages))[1])
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	g.must(err)
	r.Resident, r.Descriptors, r.Children = int64(resident*os.Getpagesize()), len(open), len(descendants(pid))
	r.TempFiles, _ = measure(filepath.Join(g.dir, "temp"))
	_, r.Log = measure(filepath.Join(g.dir, "home/.local/share/glrs/sessions"))
	return r
}

// measure counts what is in a folder, at any depth, and its bytes.
func measure(dir string) (entries int, bytes int64) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			entries, bytes = entries+1, bytes+info.Size()
		}
		return nil
	})
	return entries, bytes
}

// descendants lists the processes below one, zombies too.
func descendants(pid int) (below []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		listed, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(listed)) {
			child, _ := strconv.Atoi(word)
			below = append(append(below, child), descendants(child)...)
		}
	}
	return below
}

// flat runs rounds, and checks that the process holds no more after the last than after the
// second. Its heap may grow by perLogByte for each byte that the sessions' files do.
func (g *gauge) flat(pid, rounds int, perLogByte float64, round func(n int)) {
	g.t.Helper()
	var first reading
	for n := 1; n <= rounds; n++ {
		if round(n); n == 2 {
			first = g.read(pid)
			g.t.Logf("after %d requests: %v", len(g.model.Requests()), first)
		} else if n == rounds/2 {
			g.t.Logf("after %d requests: %v", len(g.model.Requests()), g.read(pid))
		}
	}
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		last := g.read(pid)
		room := 1<<20 + int64(perLogByte*float64(last.Log-first.Log))
		// The slack is for a spare connection to the model.
		if last.Heap <= first.Heap+room && last.Goroutines <= first.Goroutines+2 && last.Descriptors <= first.Descriptors+1 &&
			last.Children <= first.Children && last.TempFiles <= first.TempFiles+shell.KeptFiles {
			g.t.Logf("after %d requests: %v", len(g.model.Requests()), last)
			break
		} else if time.Now().After(deadline) {
			g.t.Fatalf("it has grown, after %d requests: %v", len(g.model.Requests()), last)
		}
	}
	for _, request := range g.model.Requests() {
		g.must(request.Err)
	}
}

// newSoak sets a stage on default approvals, whose rater finds everything safe.
func newSoak(t *testing.T) *stage {
	s := newStage(t,
		scripted.Reply{When: scripted.Side, Match: "You rate one action", Repeat: scripted.Forever, Text: `{"outcome": "safe", "reason": "ordinary"}`},
		summarising())
	s.configure(`"approvals": {}`)
	s.write("project/notes.txt", numbered("line %d of the notes\n", 40))
	return s
}

// counter is an extension whose every version leaves a timer and a large value to be collected.
func counter(version int) string {
	return fmt.Sprintf(`export default (g) => {
		const ballast = new Uint8Array(1 << 20);
		setInterval(() => ballast[0]++, 60_000);
		g.on("tool_end", () => void ballast[1]++);
		g.tool({ name: "count", description: "", access: "read", input: g.z.object({}), execute: () => "version %d" });
		g.command("settled", { description: "", run: (n) => g.print("settled " + n + " in version %[1]d.") });
	}`, version)
}

// working is a turn of 18 steps that uses each kind of tool.
func working(round int) []scripted.Reply {
	file := fmt.Sprintf("file%d.txt", round%5)
	var turn []scripted.Reply
	for _, word := range []string{"one", "two"} {
		turn = append(turn,
			callOf("read", doc{"path": "notes.txt"}),
			callOf("write", doc{"path": file, "content": fmt.Sprintln(word, round)}),
			callOf("edit", doc{"files": []doc{{"path": file, "edits": []doc{{"old_string": word, "new_string": "done"}}}}}),
			callOf("grep", doc{"pattern": "done"}),
			callOf("bash", doc{"command": "ls"}),
			callOf("bash", doc{"command": fmt.Sprintf("date > %s%d.txt; sleep 0.05 &", word, round%5)}))
	}
	return append(turn,
		callOf("bash", doc{"command": "seq 5000"}),
		callOf("count", doc{}),
		callOf("todo", doc{"items": []doc{{"text": "soak", "status": "done"}}}),
		callOf("task", doc{"prompt": "Look around"}), scripted.Reply{Text: "Nothing new."},
		scripted.Reply{Text: fmt.Sprintf("# Report\n\n- **all** is well\n\nWorked %d.", round), Chunk: 8})
}

// TestSoak keeps one conversation going on the screen. A round is 20 steps, an interrupted
// reply, an interrupted command, a saved extension, a reload and a compaction. What may
// stay in memory of each entry is its place in the file, and the summary that an extension drew.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	g := s.gauge()
	const extension = "home/.config/glrs/extensions/counter.ts"
	s.write(extension, counter(0))
	s.start("code", "/help").loaded()
	g.flat(s.cmd.Process.Pid, soakLength(4, 250), 0.5, func(n int) {
		s.model.Add(working(n)...)
		s.Submit("work")
		s.idle(fmt.Sprintf("Worked %d.", n))

		s.model.Add(scripted.Reply{Text: fmt.Sprintf("Stalled %d.", n), Stall: true})
		s.Submit("talk")
		s.Wait(fmt.Sprintf("Stalled %d.", n))
		s.Press("esc")
		s.Gone("esc stops")

		s.model.Add(callOf("bash", doc{"command": "touch running; sleep 100"}))
		s.Submit("wait")
		s.eventually("the command runs", func() bool { return os.Remove(filepath.Join(s.dir, "project/running")) == nil })
		s.Press("esc")
		s.Gone("esc stops")

		s.write(extension, counter(n))
		s.Wait("[extension counter] reloaded")
		s.Submit("/reload")
		s.Submit("/compact")
		s.Submit(fmt.Sprint("/settled ", n))
		s.idle(fmt.Sprintf("settled %d in version %[1]d.", n))
	})

	// What has left memory can still be found.
	s.Press("ctrl+f")
	s.Type("Stalled 1.")
	s.Wait("Worked 1.")
}

// TestSoakOfConversations opens and closes many in one server, each with a turn of work.
func TestSoakOfConversations(t *testing.T) {
	s := newSoak(t)
	g := s.gauge()
	s.write("home/.config/glrs/extensions/counter.ts", counter(0))
	e := s.editor(doc{})
	g.flat(e.agent.Process.Pid, soakLength(5, 300), 0, func(n int) {
		s.model.Add(working(n)...)
		s.inOrder(e.open().prompt("work"), "end_turn", "!'status':'failed'")
		s.inOrder(e.call("session/close", doc{"sessionId": e.session}), "'result'")
	})
}
