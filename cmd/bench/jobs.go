//go:build linux

package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A job is one thing to measure.
type job struct {
	// name is for the -jobs flag, and title for the table.
	name, title string
	// size is how much there is to do, and stands for {n} in the title.
	size int
	// only names the agents that can do it. Empty means all.
	only []string
	// via is the surface on which its turns are held, if not -p.
	via turn
	// on names the surfaces on which it has a meaning. Empty means all.
	on []string
	// figures are those of run's that the table shows.
	figures []figure
	// prepare, if set, lays out files once, before the first run. Jobs that name the same project share them.
	prepare func(*trial) error
	project string
	run     task
	// ripgrep, if set, has that program do the same work.
	ripgrep task
}

// A task does a job once, and fails unless the agent did all of the work.
type task func(context.Context, *trial) (figures, error)

func (j job) suits(a agent) bool { return len(j.only) == 0 || slices.Contains(j.only, a.name) }

func (j job) folder() string { return cmp.Or(j.project, j.name) }

func (j job) heading() string { return strings.ReplaceAll(j.title, "{n}", grouped(j.size)) }

// sharedJobs are those that peers can do too.
func sharedJobs() []job {
	withPi := []string{"glrs", "pi"}
	return []job{
		{name: "version", title: "`--version`", project: "plain", run: version, figures: []figure{wall}},
		{name: "turn", title: "One turn", project: "plain", run: oneTurn, figures: []figure{wall, toRequest, memory, requestSize}},
		{name: "extensions", title: "One turn, {n} extensions", size: 10, only: withPi,
			prepare: addExtensions("extension.ts"), run: turnWithExtensions, figures: []figure{wall, memory}},
		{name: "steps", title: "{n} shell steps, approvals off", size: 200, run: shellSteps, figures: []figure{wall, cpu, memory}},
		{name: "guarded", title: "{n} shell steps, default approvals", size: 200, only: withPi, run: guardedSteps, figures: []figure{wall}},
		{name: "reply", title: "{n} KB reply", size: 200, project: "plain", run: longReply, figures: []figure{wall, cpu}},
		{name: "tui-start", title: "TUI", project: "plain", run: tuiStart, figures: []figure{toTyping}},
		{name: "tui-idle", title: "TUI, idle for 10 s", project: "plain", run: tuiIdle, figures: []figure{cpu, memory}},
		{name: "tui-stream", title: "TUI, 50 KB streamed over 10 s", project: "plain", run: tuiStream, figures: []figure{cpu, wall}},
		{name: "size", title: "Installation", project: "plain", run: installedSize, figures: []figure{diskSize}},
	}
}

// ownJobs are those of glrs alone.
func ownJobs() []job {
	brief, whole := []figure{wall, memory}, []figure{wall, cpu, memory}
	return glrsOnly([]job{
		{name: "warm", title: "One turn", run: oneTurn, figures: brief},
		{name: "acp", title: "One turn over ACP", via: overACP, run: oneTurn, figures: brief},
		{name: "ag-ui", title: "One turn over AG-UI", via: overAGUI, run: oneTurn, figures: brief},
		{name: "command", title: "A slash command, piped", run: slashCommand, figures: brief},
		{name: "schemas", title: "One turn, {n} extensions with JSON Schema tools", size: 50,
			prepare: addExtensions("plain.ts"), run: turnWithExtensions, figures: brief},
		{name: "zod", title: "One turn, {n} extension with a zod tool", size: 1,
			prepare: addExtensions("extension.ts"), run: turnWithExtensions, figures: brief},
		{name: "zods", title: "One turn, {n} extensions with zod tools", size: 50,
			prepare: addExtensions("extension.ts"), run: turnWithExtensions, figures: brief},
		{name: "skills", title: "One turn, {n} skills", size: 100, prepare: addSkills, run: turnWithSkills, figures: brief},
		{name: "reload", title: "Reloading, with {n} extensions", size: 10,
			prepare: addExtensions("extension.ts"), run: reloads, figures: []figure{toReloaded, wholeReload}},

		{name: "decision", title: "An approval decision, with no rater", run: decisions, figures: []figure{perDecision}},
		{name: "confinement", title: "Approvals and confinement, as an ordinary user", size: 200,
			run: confinementCost, figures: []figure{perCommand}},
		{name: "long-turn", title: "{n} shell steps", size: 2000, run: shellSteps, figures: whole},
		{name: "context", title: "{n} shell steps, each through a `context` handler", size: 200,
			prepare: addContextHandler, run: shellSteps, figures: whole},
		{name: "events", title: "A reply in {n} pieces", size: 100_000, run: eventCost, figures: []figure{unheard, otherHeard, heard}},
		{name: "mcp", title: "{n} MCP calls, of 500 tools over HTTP", size: 200,
			run: mcpCalls, figures: []figure{wall, toRequest, memory, requestSize}},
		{name: "subagents", title: "{n} subagents from one reply", size: 100, run: subagents, figures: whole},
		{name: "crowd", title: "{n} AG-UI conversations at once", size: 200, run: crowd(read("README.md", 1)), figures: whole},
		{name: "crowd-shell", title: "{n} AG-UI conversations at once, each with a confined command", size: 200,
			run: crowd(bash("cat README.md")), figures: whole},

		{name: "frames-history", title: "TUI, typing under a reply after {n} messages", size: 10_000,
			prepare: addHistory, run: tuiFrames, figures: frameFigures},
		{name: "frames", title: "TUI, typing under a new reply", run: tuiFrames, figures: frameFigures},
		{name: "frames-code", title: "TUI, typing under a reply that is {n} KB into one code block", size: 200,
			run: framesInCode, figures: frameFigures},
		{name: "history", title: "`history list`, of {n} sessions", size: 5000, prepare: addSessions, run: listSessions, figures: brief},
		{name: "picker-plain", title: "`/model` on {n} models, at the plain prompt", size: 5000,
			prepare: addCatalogue, run: modelPicker("--no-tui"), figures: []figure{toListed, toFound}},
	})
}

func glrsOnly(jobs []job) []job {
	for i := range jobs {
		jobs[i].only = []string{"glrs"}
	}
	return jobs
}
