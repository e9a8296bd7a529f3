//go:build linux

package main

import (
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
	// figures are those of run's that the table shows.
	figures []figure
	// prepare, if set, lays out files once, before the first run. Jobs that name the same project share them.
	prepare func(*trial) error
	project string
	run     task
}

// A task does a job once, and fails unless the agent did all of the work.
type task func(context.Context, *trial) (figures, error)

func (j job) suits(a agent) bool { return len(j.only) == 0 || slices.Contains(j.only, a.name) }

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
	searching := []figure{inTool, inRipgrep, memory}
	inTree := func(j job) job {
		j.size, j.project, j.prepare = 100_000, "tree", addSources
		return j
	}
	inHistory := func(j job) job {
		j.size, j.prepare = 10_000, addHistory
		return j
	}
	jobs := []job{
		{name: "warm", title: "One turn", run: oneTurn, figures: brief},
		{name: "cold", title: "One turn, with an empty cache", run: coldTurn, figures: brief},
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
		{name: "compacted", title: "{n} steps, compacted at 20,000 tokens", size: 2200,
			run: compactedSteps, figures: []figure{earlyStep, lateStep, cpu, memory}},
		{name: "context", title: "{n} shell steps, each through a `context` handler", size: 200,
			prepare: addContextHandler, run: shellSteps, figures: whole},
		{name: "mcp", title: "{n} MCP calls, of 500 tools over HTTP", size: 200,
			run: mcpCalls, figures: []figure{wall, toRequest, memory, requestSize}},
		{name: "subagents", title: "{n} subagents from one reply", size: 100, run: subagents, figures: whole},
		{name: "crowd", title: "{n} AG-UI conversations at once", size: 200, run: crowd(read("README.md", 1)), figures: whole},
		{name: "crowd-shell", title: "{n} AG-UI conversations at once, each with a confined command", size: 200,
			run: crowd(bash("cat README.md")), figures: whole},

		{name: "flood", title: "{n} MB of shell output", size: 1000, run: flood, figures: whole},
		{name: "flood-json", title: "{n} MB of shell output, with `--json`", size: 1000, via: asJSON, run: flood, figures: whole},
		{name: "flood-tui", title: "{n} MB of shell output, in the TUI", size: 1000, via: onScreen, run: flood, figures: whole},
		{name: "large-file", title: "A file of {n} MB", size: 50, run: largeFile, figures: []figure{toRead, toEdit, memory}},
		inTree(job{name: "grep", title: "`grep` for a word in {n} files", run: grep("needleInThe", false), figures: searching}),
		inTree(job{name: "grep-regexp", title: "`grep` for a regular expression, in any case, in {n} files",
			run: grep(`func \w+(Haystack|Hayloft)\d*\(`, true), figures: searching}),
		inTree(job{name: "glob", title: "`glob` for the newest Go files of {n} files", run: glob("**/*.go"), figures: searching}),
		inTree(job{name: "mention", title: "`@` in {n} files", run: mention, figures: []figure{toListed, toFound, memory}}),
		{name: "snapshot", title: "20 commands that change a file, with undo's snapshot of {n} files", size: 50_000, prepare: addSources,
			run: changingTurns, figures: []figure{toRequest, firstSnapshot, laterSnapshot, wall, memory}},

		inHistory(job{name: "resume", title: "One turn after {n} messages", run: resumeHistory, figures: []figure{toRequest, memory}}),
		inHistory(job{name: "browse", title: "TUI, on {n} messages", run: browse, figures: []figure{toUnfolded, toResized, toFound, memory}}),
		inHistory(job{name: "frames-history", title: "TUI, typing under a reply after {n} messages", run: tuiFrames, figures: frameFigures}),
		{name: "frames", title: "TUI, typing under a new reply", run: tuiFrames, figures: frameFigures},
		{name: "frames-code", title: "TUI, typing under a reply that is {n} KB into one code block", size: 200,
			run: framesInCode, figures: frameFigures},
		{name: "history", title: "`history list`, of {n} sessions", size: 5000, prepare: addSessions, run: listSessions, figures: brief},
		{name: "dump", title: "`/debug-dump` of a {n} MB conversation, with its resume", size: 100,
			prepare: addLongConversation, run: debugDump, figures: brief},
		{name: "picker", title: "`/model` on {n} models", size: 5000,
			prepare: addCatalogue, run: modelPicker("--tui"), figures: []figure{toListed, toFound}},
		{name: "picker-plain", title: "`/model` on {n} models, at the plain prompt", size: 5000,
			prepare: addCatalogue, run: modelPicker("--no-tui"), figures: []figure{toListed, toFound}},
	}
	for i := range jobs {
		jobs[i].only = []string{"glrs"}
	}
	return jobs
}
