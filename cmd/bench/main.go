//go:build linux

// Bench measures glrs beside other coding agents, against a scripted model that
// answers at once, so that what is timed is the agent alone.
//
//	go run ./cmd/bench
//	go run ./cmd/bench -jobs turn,steps -peers pi,crush -runs 3
//	go run ./cmd/bench -peers none
//
// It builds glrs, installs the peers once into the user's cache folder (which
// takes micromamba), and runs everything with a throw-away home in a network
// namespace that has only loopback. A run counts only if the agent did the
// work. The table of medians goes to stdout. To add a job, add a row in jobs.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Bench starts itself again for two stages, named by this variable.
const (
	stageVariable = "GLRS_BENCH_STAGE"
	stageIsolated = "isolated"
	stageMeasure  = "measure"
)

// A plan is what the flags chose.
type plan struct {
	jobs   []job
	agents []agent
	runs   int
	warm   bool
	// cache holds the installed peers, and scratch all that this run writes.
	cache, scratch string
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	stage := os.Getenv(stageVariable)
	if stage == stageMeasure {
		return measure(ctx, os.Args[1:])
	}
	p, err := readFlags()
	if err != nil {
		return err
	}
	if stage == stageIsolated {
		p.scratch = os.Getenv("TMPDIR")
		if err := raiseLoopback(); err != nil {
			return err
		}
		return p.compare(ctx, os.Stdout)
	}
	if p.scratch, err = os.MkdirTemp("", "glrs-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(p.scratch)
	if err := p.install(ctx); err != nil {
		return err
	}
	return restartIsolated(ctx, p.scratch)
}

func readFlags() (p plan, err error) {
	all, glrs, peers := jobs(), glrsAgent(), peerAgents()
	jobName, peerName := func(j job) string { return j.name }, func(a agent) string { return a.name }
	jobList := flag.String("jobs", names(all, jobName), "the jobs to run")
	peerList := flag.String("peers", names(peers, peerName), `the peers to run beside glrs, or "none"`)
	flag.IntVar(&p.runs, "runs", 5, "how many runs each median is taken over (slow jobs get at most 3)")
	flag.BoolVar(&p.warm, "warm", true, "give each agent one uncounted turn before each job")
	flag.Parse()
	if p.runs < 1 || flag.NArg() > 0 {
		return p, errors.New("-runs must be at least 1, and lists are written with commas; see -help")
	}
	if p.jobs, err = choose(all, jobName, *jobList); err != nil {
		return p, err
	}
	if peers, err = choose(peers, peerName, *peerList); err != nil {
		return p, err
	}
	p.agents = append([]agent{glrs}, peers...)
	cache, err := os.UserCacheDir()
	p.cache = filepath.Join(cache, "glrs-bench")
	return p, err
}

func names[T any](all []T, name func(T) string) string {
	var list []string
	for _, item := range all {
		list = append(list, name(item))
	}
	return strings.Join(list, ",")
}

func choose[T any](all []T, name func(T) string, list string) ([]T, error) {
	if list == "none" {
		return nil, nil
	}
	var chosen []T
	for want := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(item T) bool { return name(item) == want })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s", want, names(all, name))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// compare runs every job and prints the table. It fails if any agent did.
func (p plan) compare(ctx context.Context, out io.Writer) error {
	var failures []error
	results := map[cell][]float64{}
	for _, j := range p.jobs {
		failures = append(failures, p.runJob(ctx, j, results)...)
	}
	_, err := io.WriteString(out, table(p.jobs, p.agents, results))
	return errors.Join(append(failures, err)...)
}

// runJob lets the agents take turns, so that a change in the machine's load falls on all of them.
func (p plan) runJob(ctx context.Context, j job, results map[cell][]float64) (failures []error) {
	runs := p.runs
	if j.slow {
		runs = min(runs, 3)
	}
	agents := slices.DeleteFunc(slices.Clone(p.agents), func(a agent) bool { return !j.suits(a) })
	for run := range runs {
		agents = slices.DeleteFunc(agents, func(a agent) bool {
			if ctx.Err() != nil {
				return true
			}
			log.Printf("%s: %s, run %d of %d", j.name, a.name, run+1, runs)
			got, err := p.try(ctx, j, a, run == 0)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s failed the job %s: %w", a.name, j.name, err))
			}
			for _, f := range j.figures {
				at := cell{j.name, f, a.name}
				if results[at] = append(results[at], got[f]); err != nil {
					delete(results, at)
				}
			}
			return err != nil
		})
	}
	return failures
}
