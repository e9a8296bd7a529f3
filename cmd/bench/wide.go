//go:build linux

package main

import (
	"slices"
	"strings"
)

// wideJobs are the large ones, which -wide runs through each surface on which they have a meaning.
func wideJobs() []job {
	brief, searching := []figure{wall, memory}, []figure{inTool, memory}
	screen, commands := []string{"tui"}, []string{"p", "tui", "acp"}
	inTree := func(j job) job {
		j.size, j.project, j.prepare = 100_000, "tree", addKnownSources
		return j
	}
	const word, expression = "needleInThe", `func \w+(Haystack|Hayloft)\d*\(`
	return glrsOnly([]job{
		{name: "cold", title: "The first start, with an empty cache", run: coldTurn, figures: brief},
		inTree(job{name: "grep", title: "`grep` for a word in {n} files", figures: searching,
			run: grep(word, false), ripgrep: ripgrep("-n", word)}),
		inTree(job{name: "grep-regexp", title: "`grep` for a regular expression, in any case, in {n} files", figures: searching,
			run: grep(expression, true), ripgrep: ripgrep("-n", "--ignore-case", expression)}),
		inTree(job{name: "glob", title: "`glob` for the newest Go files of {n}", figures: searching,
			run: glob("**/*.go"), ripgrep: ripgrep("--files", "--sortr=modified", "--glob", "**/*.go")}),
		inTree(job{name: "mention", title: "`@` in {n} files", on: screen, run: mention, figures: []figure{toListed, toFound, memory}}),
		{name: "snapshot", title: "Undo's snapshot of {n} files", size: 10_000, prepare: addSources,
			run: changingTurns, figures: []figure{firstSnapshot, laterSnapshot, memory}},
		{name: "large-file", title: "A file of {n} MB", size: 50, run: largeFile, figures: []figure{toRead, toEdit, memory}},
		{name: "flood", title: "{n} MB of shell output", size: 1000, run: flood, figures: brief},
		{name: "compacted", title: "A turn of {n} steps, compacted at 20,000 tokens", size: 2000, run: compactedSteps, figures: brief},
		{name: "resume", title: "One turn after {n} messages", size: 10_000, run: resumeHistory, figures: brief},
		{name: "browse", title: "Browsing {n} messages", size: 10_000, on: screen, prepare: addHistory,
			run: browse, figures: []figure{toUnfolded, toResized, toFound, memory}},
		{name: "picker", title: "`/model` on {n} models", size: 5000, on: screen, prepare: addCatalogue,
			run: modelPicker("--tui"), figures: []figure{toListed, toFound, memory}},
		{name: "dump", title: "Resuming {n} MB of conversation, and `/debug-dump`", size: 100, on: commands,
			prepare: addLongConversation, run: debugDump, figures: brief},
	})
}

// A column of the matrix is a surface, or ripgrep at the same work.
type column struct {
	title string
	// of gives a job as this column does it, if it does.
	of func(job) (job, bool)
}

func columns(via []surface) (all []column) {
	for _, s := range via {
		all = append(all, column{s.title, func(j job) (job, bool) {
			j.via = s.turn
			return j.renamed(s.name), j.on == nil || slices.Contains(j.on, s.name)
		}})
	}
	return append(all, column{"ripgrep", func(j job) (job, bool) {
		j.run, j.figures = j.ripgrep, []figure{wall}
		return j.renamed("ripgrep"), j.run != nil
	}})
}

// renamed keeps the job's project.
func (j job) renamed(suffix string) job {
	j.project, j.name = j.folder(), j.name+"/"+suffix
	return j
}

// spread gives a job for each cell of the matrix.
func spread(jobs []job, across []column) (cells []job) {
	for _, j := range jobs {
		for _, c := range across {
			if j, does := c.of(j); does {
				cells = append(cells, j)
			}
		}
	}
	return cells
}

// matrix lays out the medians with a row for each job. A heading names the times that are not the whole run's.
func (r results) matrix(jobs []job, across []column, a agent) string {
	rows := [][]string{{"Job"}}
	for _, c := range across {
		rows[0] = append(rows[0], c.title)
	}
	for _, j := range jobs {
		var named []string
		for _, f := range j.figures {
			if f != wall && f != memory {
				named = append(named, f.name)
			}
		}
		row := []string{strings.TrimSuffix(j.heading()+": "+strings.Join(named, "; "), ": ")}
		for _, c := range across {
			var shown []string
			if j, does := c.of(j); does {
				for _, f := range j.figures {
					_, text, ok := r.median(cell{j.name, a.name}, f)
					if shown = append(shown, text); !ok {
						break
					}
				}
			}
			row = append(row, strings.Join(shown, "; "))
		}
		rows = append(rows, row)
	}
	return inMarkdown(rows)
}
