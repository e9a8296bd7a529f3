//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"glrs/core/model/scripted"
)

// A trial is one run of one job by one agent. The folders last for all runs of the job.
type trial struct {
	agent
	// size and via are the job's.
	size   int
	via    turn
	prefix string
	// dir holds home and repo, a git repository in which the agent starts.
	dir, home, repo string
	environ         []string
	server          *scripted.Server
	// ordinary runs the agent as a user without privileges, even under root.
	ordinary bool
}

// patience is how long a run may take. Only glrs has jobs that take minutes on a slow machine.
func (p plan) patience() time.Duration {
	if len(p.agents) > 1 {
		return 90 * time.Second
	}
	return 10 * time.Minute
}

// try runs a job once. The time that it took leaves out the preparing.
func (p plan) try(ctx context.Context, j job, a agent) (figures, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, max(p.patience(), 10*p.budget))
	defer cancel()
	dir := filepath.Join(p.scratch, j.folder(), a.name)
	t := &trial{agent: a, size: j.size, prefix: p.prefix(a), dir: dir, home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "repo")}
	t.environ = append([]string{p.searchPath(), "HOME=" + t.home, "TMPDIR=" + filepath.Join(dir, "tmp"),
		"LANG=C.UTF-8", "SHELL=/bin/bash", "DO_NOT_TRACK=1"}, a.env...)
	t.server = scripted.Start(scripted.Reply{When: scripted.Side, Repeat: scripted.Forever, Text: sideReply})
	defer t.server.Close()
	_, absent := os.Stat(dir)
	if err := t.configure(); err != nil {
		return nil, 0, err
	}
	if t.via = headless; absent != nil {
		if err := t.prepare(ctx, j); err != nil {
			return nil, 0, err
		}
		if _, err := oneTurn(ctx, t); err != nil {
			return nil, 0, fmt.Errorf("warm up: %w", err)
		}
	}
	if j.via != nil {
		t.via = j.via
	}
	start := time.Now()
	got, err := j.run(ctx, t)
	return got, time.Since(start), err
}

// sideReply does for a session's title, and lets a command past a rater.
const sideReply = `{"outcome": "safe", "reason": "ok"}`

// configure points the agent at this trial's server.
func (t *trial) configure() error {
	root := "testdata/" + t.name
	return fs.WalkDir(homes, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return t.copyOut(path, filepath.Join(t.dir, strings.TrimPrefix(path, root)), "$URL", t.server.URL, "$REPO", t.repo)
	})
}

// copyOut writes an embedded file to disk, replacing each old string with the new one after it.
func (t *trial) copyOut(from, to string, oldNew ...string) error {
	data, err := homes.ReadFile(from)
	if err != nil {
		return err
	}
	return writeFile(to, strings.NewReplacer(oldNew...).Replace(string(data)))
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

func (t *trial) prepare(ctx context.Context, j job) error {
	if err := writeFile(filepath.Join(t.repo, "README.md"), "# A project\n"); err != nil {
		return err
	}
	const script = `mkdir "$TMPDIR" && git init -q && git add README.md &&
		git -c user.name=bench -c user.email=bench@localhost commit -qm "Start"`
	if _, err := output(t.command(ctx, "sh", "-c", script)); err != nil || j.prepare == nil {
		return err
	}
	return j.prepare(t)
}

// command runs in the project, with the agent's environment.
func (t *trial) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = t.repo, t.environ
	return cmd
}

func (t *trial) commandLine(args []string) []string {
	return append([]string{filepath.Join(t.prefix, t.program)}, args...)
}

// An outcome is what a run did.
type outcome struct {
	figures figures
	start   time.Time
	stdout  string
	// verbatim is unset where stdout is only the last screen, or has the reply cut into events.
	verbatim bool
	// requests are those that offered tools.
	requests []*scripted.Request
}

// execute runs the agent to its end.
func (t *trial) execute(ctx context.Context, args ...string) (outcome, error) {
	stdout := filepath.Join(t.dir, "stdout")
	cmd := again(ctx, stageMeasure, slices.Clone(t.environ), append([]string{stdout}, t.commandLine(args)...)...)
	cmd.Dir = t.repo
	if t.ordinary {
		const id = 1000
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
		}
	}
	report, err := output(cmd)
	if err != nil {
		return outcome{}, err
	}
	var used usage
	if err := json.Unmarshal([]byte(report), &used); err != nil {
		return outcome{}, err
	}
	printed, err := os.ReadFile(stdout)
	return outcome{figures: used.figures(), start: used.Start, stdout: string(printed), verbatim: true}, err
}

// lastWord ends every scripted answer, so that it shows whether all of it arrived.
const lastWord = "Quokka"

// work runs a turn in which the model gives the replies, and then the last word.
func (t *trial) work(ctx context.Context, flags []string, replies ...scripted.Reply) (outcome, error) {
	return t.converse(ctx, prompt{flags: flags}, append(replies, scripted.Reply{Text: lastWord})...)
}

// tell is work that must leave the model told of format, with each number up to the job's size.
func (t *trial) tell(ctx context.Context, flags []string, format string, replies ...scripted.Reply) (figures, error) {
	o, err := t.work(ctx, flags, replies...)
	if err != nil {
		return nil, err
	}
	return o.figures, o.toldModel(format, 1, t.size)
}

// converse runs one turn, and checks that the agent passed on the end of the last reply.
func (t *trial) converse(ctx context.Context, p prompt, replies ...scripted.Reply) (outcome, error) {
	t.server.Add(replies...)
	earlier := len(t.server.Requests())
	o, err := t.via(ctx, t, p)
	if err != nil {
		return o, err
	}
	for _, request := range t.server.Requests()[earlier:] {
		if request.Err != nil {
			return o, fmt.Errorf("the model server refused a request: %w", request.Err)
		}
		if !request.Side {
			o.requests = append(o.requests, request)
		}
	}
	if len(o.requests) == 0 || !strings.Contains(o.stdout, lastWord) {
		return o, fmt.Errorf("it made %d requests and did not give the answer, but: %s", len(o.requests), o.stdout[max(0, len(o.stdout)-500):])
	}
	o.figures[toRequest] = ms(o.requests[0].Time.Sub(o.start))
	o.figures[requestSize] = float64(len(o.requests[0].Body()))
	return o, nil
}

// step is the time in milliseconds from the nth request, counted from 1, to the next.
func (o outcome) step(n int) float64 { return ms(o.requests[n].Time.Sub(o.requests[n-1].Time)) }

// toldModel checks that the last request holds format with each number from first to last.
func (o outcome) toldModel(format string, first, last int) error {
	body := o.requests[len(o.requests)-1].Body()
	for n := first; n <= last; n++ {
		if want := fmt.Appendf(nil, format, n); !bytes.Contains(body, want) {
			return fmt.Errorf("the request lacks %s, and ends: %s", want, body[max(0, len(body)-500):])
		}
	}
	return nil
}
