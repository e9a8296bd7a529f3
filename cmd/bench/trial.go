//go:build linux

package main

import (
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
	prefix string
	// dir holds home and repo, a git repository in which the agent starts.
	dir, home, repo string
	environ         []string
	server          *scripted.Server
	// ordinary runs the agent as a user without privileges, even under root.
	ordinary bool
}

func (p plan) try(ctx context.Context, j job, a agent, first bool) (figures, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	dir := filepath.Join(p.scratch, j.name, a.name)
	t := &trial{agent: a, prefix: p.prefix(a), dir: dir, home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "repo")}
	t.environ = append([]string{p.searchPath(), "HOME=" + t.home, "TMPDIR=" + filepath.Join(dir, "tmp"),
		"LANG=C.UTF-8", "SHELL=/bin/bash", "DO_NOT_TRACK=1"}, a.env...)
	t.server = scripted.Start(scripted.Reply{When: scripted.Side, Repeat: scripted.Forever, Text: sideReply})
	defer t.server.Close()
	if err := t.configure(); err != nil {
		return nil, err
	}
	if first {
		if err := t.prepare(ctx, j); err != nil {
			return nil, err
		}
	}
	if first && p.warm {
		if _, err := oneTurn(ctx, t); err != nil {
			return nil, fmt.Errorf("warm up: %w", err)
		}
	}
	return j.run(ctx, t)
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

// An outcome is what a headless run did.
type outcome struct {
	figures figures
	stdout  string
	// requests are those that offered tools.
	requests []*scripted.Request
}

// execute runs the agent to its end, with the model giving the replies.
func (t *trial) execute(ctx context.Context, args []string, replies ...scripted.Reply) (outcome, error) {
	t.server.Add(replies...)
	earlier := len(t.server.Requests())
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
	if err != nil {
		return outcome{}, err
	}
	o := outcome{stdout: string(printed), figures: figures{wall: ms(used.Wall), cpu: ms(used.CPU), memory: mib(used.Memory)}}
	for _, request := range t.server.Requests()[earlier:] {
		if request.Err != nil {
			return o, fmt.Errorf("the model server refused a request: %w", request.Err)
		}
		if !request.Side {
			o.requests = append(o.requests, request)
		}
	}
	if len(o.requests) > 0 {
		o.figures[toRequest] = ms(o.requests[0].Time.Sub(used.Start))
		o.figures[requestSize] = float64(len(o.requests[0].Body()))
	}
	return o, nil
}

// converse runs one headless turn, and checks that the agent printed the end of the last reply.
func (t *trial) converse(ctx context.Context, flags []string, replies ...scripted.Reply) (outcome, error) {
	o, err := t.execute(ctx, slices.Concat(flags, t.headless), replies...)
	if err == nil && (len(o.requests) == 0 || !strings.Contains(o.stdout, lastWord)) {
		err = fmt.Errorf("it made %d requests and did not print the answer, but: %.500s", len(o.requests), o.stdout)
	}
	return o, err
}
