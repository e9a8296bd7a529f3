//go:build linux

package main

import (
	"fmt"
	"slices"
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
)

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func mib(bytes int64) float64 { return float64(bytes) / (1 << 20) }

// A cell is a place in the table.
type cell struct {
	job    string
	figure figure
	agent  string
}

// table lays out the medians in Markdown. The first agent is the one that the others are compared with.
func table(jobs []job, agents []agent, results map[cell][]float64) string {
	var out strings.Builder
	row := func(cells ...string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }
	head := []string{"Job"}
	for _, a := range agents {
		head = append(head, a.name)
	}
	row(append(head, "Best peer ÷ "+agents[0].name)...)
	row(slices.Repeat([]string{"---"}, len(head)+1)...)
	for _, j := range jobs {
		for _, f := range j.figures {
			cells := []string{j.title + ": " + f.name}
			var own float64
			var peers []float64
			for i, a := range agents {
				runs := results[cell{j.name, f, a.name}]
				switch {
				case !j.suits(a):
					cells = append(cells, "")
					continue
				case len(runs) == 0:
					cells = append(cells, "failed")
					continue
				case i == 0:
					own = median(runs)
				default:
					peers = append(peers, median(runs))
				}
				cells = append(cells, fmt.Sprintf("%.0f %s", median(runs), f.unit))
			}
			ratio := ""
			if own > 0 && len(peers) > 0 {
				ratio = fmt.Sprintf("%.2fx", slices.Min(peers)/own)
			}
			row(append(cells, ratio)...)
		}
	}
	return out.String()
}

func median(runs []float64) float64 {
	sorted := slices.Sorted(slices.Values(runs))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
