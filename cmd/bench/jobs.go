//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glrs/core/model/scripted"
)

// A job is one thing to measure.
type job struct {
	// name is for the -jobs flag, and title for the table.
	name, title string
	// only names the agents that can do it. Empty means all.
	only []string
	slow bool
	// figures are those of run's that the table shows.
	figures []figure
	// prepare, if set, lays out files once, before the first run.
	prepare func(*trial) error
	// run does the job once, and fails unless the agent did all of the work.
	run func(context.Context, *trial) (figures, error)
}

func (j job) suits(a agent) bool { return len(j.only) == 0 || slices.Contains(j.only, a.name) }

func jobs() []job {
	return []job{
		{name: "version", title: "`--version`", run: version, figures: []figure{wall}},
		{name: "turn", title: "One turn", run: oneTurn, figures: []figure{wall, toRequest, memory, requestSize}},
		{name: "extensions", title: "One turn, 10 extensions", only: []string{"glrs", "pi"},
			prepare: addExtensions(10, "extension.ts"), run: turnWithExtensions(10), figures: []figure{wall, memory}},
		{name: "extensions-50", title: "One turn, 50 extensions with JSON Schema tools", only: []string{"glrs"},
			prepare: addExtensions(50, "plain.ts"), run: turnWithExtensions(50), figures: []figure{wall, memory}},
		{name: "extensions-zod", title: "One turn, 50 extensions with zod tools", only: []string{"glrs"},
			prepare: addExtensions(50, "extension.ts"), run: turnWithExtensions(50), figures: []figure{wall, memory}},
		{name: "reload", title: "Reloading, with 10 extensions", only: []string{"glrs"},
			prepare: addExtensions(10, "extension.ts"), run: reloads, figures: []figure{toReloaded, wholeReload}},
		{name: "skills", title: "One turn, 100 skills", only: []string{"glrs"},
			prepare: addSkills, run: turnWithSkills, figures: []figure{wall, memory}},
		{name: "steps", title: "200 shell steps, approvals off", slow: true,
			run: shellSteps(200, false), figures: []figure{wall, cpu, memory}},
		{name: "guarded", title: "200 shell steps, default approvals", only: []string{"glrs", "pi"}, slow: true,
			run: shellSteps(200, true), figures: []figure{wall}},
		{name: "confinement", title: "Approvals and confinement, as an ordinary user", only: []string{"glrs"}, slow: true,
			run: confinementCost, figures: []figure{perCommand}},
		{name: "decision", title: "Approval decision, no rater", only: []string{"glrs"}, run: decisions, figures: []figure{perDecision}},
		{name: "long-turn", title: "2,000 shell steps", only: []string{"glrs"}, slow: true,
			run: shellSteps(2000, false), figures: []figure{wall, cpu, memory}},
		{name: "context", title: "200 shell steps, each through a `context` handler", only: []string{"glrs"}, slow: true,
			prepare: addContextHandler, run: shellSteps(200, false), figures: []figure{wall, cpu, memory}},
		{name: "mcp", title: "200 MCP calls, of 500 tools over HTTP", only: []string{"glrs"}, slow: true,
			run: mcpCalls, figures: []figure{wall, toRequest, memory, requestSize}},
		{name: "compacted", title: "2,200 steps, compacted at 20,000 tokens", only: []string{"glrs"}, slow: true,
			run: compactedSteps, figures: []figure{earlyStep, lateStep, cpu, memory}},
		{name: "resume", title: "One turn after 10,000 messages", only: []string{"glrs"},
			prepare: addHistory, run: resumeHistory, figures: []figure{toRequest, memory}},
		{name: "history", title: "`history list`, of 5,000 sessions", only: []string{"glrs"},
			prepare: addSessions, run: listSessions(20), figures: []figure{wall, cpu}},
		{name: "history-all", title: "The same, printing them all", only: []string{"glrs"},
			prepare: addSessions, run: listSessions(storedSessions), figures: []figure{wall, cpu}},
		{name: "subagents", title: "100 subagents from one reply", only: []string{"glrs"}, slow: true,
			run: subagents, figures: []figure{wall, cpu, memory}},
		{name: "reply", title: "200 KB reply", slow: true, run: longReply, figures: []figure{wall, cpu}},
		{name: "command", title: "A slash command, piped", only: []string{"glrs"}, run: slashCommand, figures: []figure{wall, memory}},
		{name: "large-turn", title: "One turn in a repository of 50,000 files", only: []string{"glrs"}, slow: true,
			prepare: addFiles, run: oneTurn, figures: []figure{wall, toRequest}},
		{name: "snapshot", title: "The same, with 20 commands that change a file, and an undo snapshot", only: []string{"glrs"}, slow: true,
			prepare: addFiles, run: changingTurn, figures: []figure{wall, toRequest, memory}},
		{name: "dump", title: "`/debug-dump` of a 100 MB conversation, with its resume", only: []string{"glrs"}, slow: true,
			prepare: addLongConversation, run: debugDump, figures: []figure{wall, memory}},
		{name: "tui-start", title: "TUI", run: tuiStart, figures: []figure{toTyping}},
		{name: "tui-idle", title: "TUI, idle for 10 s", slow: true, run: tuiIdle, figures: []figure{cpu, memory}},
		{name: "tui-stream", title: "TUI, 50 KB streamed over 10 s", slow: true, run: tuiStream, figures: []figure{cpu, wall}},
		{name: "tui-frames", title: "TUI, typing under a new reply", only: []string{"glrs"}, slow: true,
			run: tuiFrames(0), figures: frameFigures},
		{name: "tui-frames-history", title: "The same, after 10,000 messages", only: []string{"glrs"}, slow: true,
			prepare: addHistory, run: tuiFrames(0), figures: frameFigures},
		{name: "tui-frames-code", title: "The same, 200 KB into one code block", only: []string{"glrs"}, slow: true,
			run: tuiFrames(200_000), figures: frameFigures},
		{name: "picker", title: "`/model` on 3,000 models", only: []string{"glrs"},
			prepare: addCatalogue, run: modelPicker("--tui"), figures: []figure{toListed, toFound}},
		{name: "picker-plain", title: "The same, at the plain prompt", only: []string{"glrs"},
			prepare: addCatalogue, run: modelPicker("--no-tui"), figures: []figure{toListed, toFound}},
		{name: "acp", title: "One turn over ACP, from the start", only: []string{"glrs"}, run: acpTurn, figures: []figure{wall, memory}},
		{name: "ag-ui", title: "One turn over AG-UI, from the start", only: []string{"glrs"}, run: aguiTurn, figures: []figure{wall, memory}},
		{name: "crowd", title: "200 AG-UI conversations at once", only: []string{"glrs"}, slow: true,
			run: crowd("read", object{"path": "README.md"}), figures: []figure{wall, cpu, memory}},
		{name: "crowd-shell", title: "The same, each with a confined command", only: []string{"glrs"}, slow: true,
			run: crowd("bash", object{"command": "cat README.md"}), figures: []figure{wall, cpu, memory}},
		{name: "size", title: "Installation", run: installedSize, figures: []figure{diskSize}},
	}
}

// lastWord ends every scripted answer, so that it shows whether all of it arrived.
const lastWord = "Quokka"

func version(ctx context.Context, t *trial) (figures, error) {
	o, err := t.execute(ctx, []string{"--version"})
	if err == nil && o.stdout == "" {
		err = errors.New("it printed no version")
	}
	return o.figures, err
}

func oneTurn(ctx context.Context, t *trial) (figures, error) {
	o, err := t.converse(ctx, nil, scripted.Reply{Text: lastWord})
	return o.figures, err
}

func slashCommand(ctx context.Context, t *trial) (figures, error) {
	o, err := t.execute(ctx, []string{"code", "/status"})
	if err == nil && !strings.Contains(o.stdout, "Provider") {
		err = errors.New("it printed no status")
	}
	return o.figures, err
}

// addExtensions installs numbered copies of one of the agent's samples.
func addExtensions(count int, sample string) func(*trial) error {
	return func(t *trial) error {
		for i := range count {
			n := strconv.Itoa(i)
			to := filepath.Join(t.home, t.extensions, "greet-"+n+".ts")
			if err := t.copyOut("testdata/"+t.name+"/"+sample, to, "$N", n); err != nil {
				return err
			}
		}
		return nil
	}
}

func addSkills(t *trial) error {
	for i := range 100 {
		n := strconv.Itoa(i)
		to := filepath.Join(t.home, ".config/agents/skills", "chore-"+n, "SKILL.md")
		if err := t.copyOut("testdata/glrs/skill.md", to, "$N", n); err != nil {
			return err
		}
	}
	return nil
}

func turnWithSkills(ctx context.Context, t *trial) (figures, error) {
	o, err := t.converse(ctx, nil, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	return o.figures, holdsAll(o.requests[0], "Does chore %d.", 0, 99)
}

func addContextHandler(t *trial) error {
	return t.copyOut("testdata/glrs/context.ts", filepath.Join(t.home, t.extensions, "context.ts"))
}

func turnWithExtensions(count int) func(context.Context, *trial) (figures, error) {
	return func(ctx context.Context, t *trial) (figures, error) {
		o, err := t.converse(ctx, nil, scripted.Reply{Text: lastWord})
		if err != nil {
			return nil, err
		}
		return o.figures, holdsAll(o.requests[0], `"greet_%d"`, 0, count-1)
	}
}

func reloads(ctx context.Context, t *trial) (figures, error) {
	if err := t.copyOut("testdata/glrs/stopwatch.ts", filepath.Join(t.home, t.extensions, "stopwatch.ts")); err != nil {
		return nil, err
	}
	o, err := t.execute(ctx, []string{"code", "/stopwatch"})
	if err != nil {
		return nil, err
	}
	var one, all float64
	_, times, _ := strings.Cut(o.stdout, "took ")
	if _, err := fmt.Sscan(times, &one, &all); err != nil {
		return nil, fmt.Errorf("it printed no times, but: %.500s", o.stdout)
	}
	return figures{toReloaded: one, wholeReload: all}, nil
}

func shellSteps(steps int, guarded bool) func(context.Context, *trial) (figures, error) {
	return func(ctx context.Context, t *trial) (figures, error) {
		flags := t.unguarded
		if guarded {
			flags = nil
		}
		// The quotes make the output differ from the command, which is in the request too.
		step := scripted.Reply{Calls: []scripted.Call{t.shell("echo step'-'{{n}}-ran")}, Repeat: steps}
		o, err := t.converse(ctx, flags, step, scripted.Reply{Text: lastWord})
		if err != nil {
			return nil, err
		}
		return o.figures, holdsAll(o.requests[len(o.requests)-1], "step-%d-ran", 1, steps)
	}
}

// confinementCost compares the same steps with approvals off and on.
func confinementCost(ctx context.Context, t *trial) (figures, error) {
	const steps = 200
	t.ordinary = true
	free, err := shellSteps(steps, false)(ctx, t)
	if err != nil {
		return nil, err
	}
	confined, err := shellSteps(steps, true)(ctx, t)
	if err != nil {
		return nil, err
	}
	o, err := t.execute(ctx, []string{"doctor"})
	if err == nil && !strings.Contains(o.stdout, "full:") {
		err = fmt.Errorf("this machine cannot confine fully: %s", o.stdout)
	}
	return figures{perCommand: (confined[wall] - free[wall]) / steps}, err
}

// holdsAll checks that the request holds format with each number from first to last.
func holdsAll(request *scripted.Request, format string, first, last int) error {
	body := request.Body()
	for n := first; n <= last; n++ {
		if want := fmt.Appendf(nil, format, n); !bytes.Contains(body, want) {
			return fmt.Errorf("the request lacks %s", want)
		}
	}
	return nil
}

func longReply(ctx context.Context, t *trial) (figures, error) {
	text := markdown(200_000)
	o, err := t.converse(ctx, nil, scripted.Reply{Text: text, Chunk: 20})
	if got, want := strings.Count(o.stdout, "Section"), strings.Count(text, "Section"); err == nil && got < want {
		err = fmt.Errorf("it printed %d of %d sections", got, want)
	}
	return o.figures, err
}

// markdown returns about size bytes of the kind that models write.
func markdown(size int) string {
	const section = "## Section %[1]d\n\nThe **parser** reads each *line* once, and `scan%[1]d` keeps " +
		"what the next stage needs, so that a long file costs no more than it must.\n\n" +
		"- Read the input\n- Check each field\n- Report the first error\n\n" +
		"```go\nfunc scan%[1]d(lines []string) int {\n\tfor i, line := range lines {\n" +
		"\t\tif line == \"\" {\n\t\t\treturn i\n\t\t}\n\t}\n\treturn -1\n}\n```\n\n"
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		fmt.Fprintf(&text, section, n)
	}
	return text.String() + lastWord
}

func installedSize(_ context.Context, t *trial) (figures, error) {
	var size int64
	err := filepath.Walk(t.prefix, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	})
	return figures{diskSize: mib(size)}, err
}
