//go:build linux

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A figure is something measured, of which less is better.
type figure struct{ name, unit string }

type figures map[figure]float64

var (
	wall        = figure{"time", "ms"}
	cpu         = figure{"CPU", "ms"}
	memory      = figure{"memory", "MiB"}
	toRequest   = figure{"start to request", "ms"}
	toTyping    = figure{"start to typed text", "ms"}
	toReloaded  = figure{"save to reloaded", "ms"}
	wholeReload = figure{"`/reload`", "ms"}
	requestSize = figure{"first request", "B"}
	perCommand  = figure{"added to each command", "ms"}
	perDecision = figure{"each", "µs"}
	diskSize    = figure{"size", "MiB"}
	// unfinished is set by a run that was stopped early, so that its figures are too low.
	unfinished = figure{name: "unfinished"}
)

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func mib(bytes int64) float64 { return float64(bytes) / (1 << 20) }

// A cell is one agent's part in one job.
type cell struct{ job, agent string }

// results holds the figures of each run. An agent that failed a job has none for it.
type results map[cell][]figures

// table lays out the medians in Markdown. The first agent is the one that any others are compared with.
func (r results) table(jobs []job, agents []agent) string {
	rows := [][]string{{"Job"}}
	for _, a := range agents {
		rows[0] = append(rows[0], a.name)
	}
	if len(agents) > 1 {
		rows[0] = append(rows[0], "Best peer ÷ "+agents[0].name)
	}
	for _, j := range jobs {
		if len(agents) == 1 {
			rows = append(rows, r.alone(j, agents[0]))
			continue
		}
		for _, f := range j.figures {
			rows = append(rows, r.sideBySide(j, f, agents))
		}
	}
	return inMarkdown(rows)
}

// inMarkdown takes the first row as the headings.
func inMarkdown(rows [][]string) string {
	var out strings.Builder
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
	}
	return out.String()
}

// alone is a row with all of a job's figures.
func (r results) alone(j job, a agent) []string {
	var shown []string
	for _, f := range j.figures {
		_, text, ok := r.median(cell{j.name, a.name}, f)
		if !ok {
			return []string{j.heading(), text}
		}
		shown = append(shown, f.name+" "+text)
	}
	return []string{j.heading(), strings.Join(shown, "; ")}
}

// sideBySide is a row with one figure of each agent.
func (r results) sideBySide(j job, f figure, agents []agent) []string {
	row, ratio := []string{j.heading() + ": " + f.name}, ""
	var own float64
	var peers []float64
	for i, a := range agents {
		value, text, ok := r.median(cell{j.name, a.name}, f)
		switch {
		case !j.suits(a):
			text = ""
		case i == 0:
			own = value
		case ok:
			peers = append(peers, value)
		}
		row = append(row, text)
	}
	if own > 0 && len(peers) > 0 {
		ratio = fmt.Sprintf("%.2fx", slices.Min(peers)/own)
	}
	return append(row, ratio)
}

func (r results) median(at cell, f figure) (value float64, text string, ok bool) {
	var values []float64
	for _, run := range r[at] {
		if values = append(values, run[f]); run[unfinished] > 0 {
			text = "over "
		}
	}
	if values == nil {
		return 0, "failed", false
	}
	if value = median(values); value != 0 && value < 10 {
		return value, fmt.Sprintf("%s%.1f %s", text, value, f.unit), true
	}
	return value, text + grouped(int(value+0.5)) + " " + f.unit, true
}

// grouped writes a count with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func median(runs []float64) float64 {
	sorted := slices.Sorted(slices.Values(runs))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
