//go:build linux

// Bench measures glrs beside other coding agents, against a scripted model that
// answers at once, so that what is timed is the agent alone.
//
//	go run ./cmd/bench                  # the jobs that peers can do too, side by side
//	go run ./cmd/bench -peers none      # the jobs of glrs alone
//	go run ./cmd/bench -wide            # the large jobs, through each surface
//	go run ./cmd/bench -wide -scale 10  # the same at ten times the size
//	go run ./cmd/bench -jobs turn,steps -peers pi,crush -runs 3
//	go run ./cmd/bench -wide -jobs flood,long-turn -via acp,json
//
// It needs git, tmux and ripgrep. It builds glrs, installs the peers once into the
// user's cache folder (which takes micromamba), and runs everything with a
// throw-away home in a network namespace that has only loopback. A run counts only
// if the agent did the work. The table of medians goes to stdout, as Markdown. To
// add a job, add a row in jobs.go or wide.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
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
	// columns is set if the table is a matrix of surfaces.
	columns []column
	runs    int
	budget  time.Duration
	keep    bool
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
	if p.keep {
		defer log.Print("kept ", p.scratch)
	} else {
		defer os.RemoveAll(p.scratch)
	}
	if err := p.install(ctx); err != nil {
		return err
	}
	return restartIsolated(ctx, p.scratch)
}

func readFlags() (p plan, err error) {
	jobName, peerName := func(j job) string { return j.name }, func(a agent) string { return a.name }
	surfaceName := func(s surface) string { return s.name }
	all := slices.Concat(sharedJobs(), ownJobs(), wideJobs())
	jobList := flag.String("jobs", "", "the jobs to run, of "+names(all, jobName))
	peerList := flag.String("peers", names(peerAgents(), peerName), `the peers to run beside glrs, or "none"`)
	wide := flag.Bool("wide", false, "run jobs through each surface, with no peers; by default the large jobs")
	via := flag.String("via", "p,tui,acp,ag-ui", "the surfaces for -wide, of "+names(surfaces(), surfaceName))
	scale := flag.Float64("scale", 1, "what to multiply the size of each job by")
	flag.IntVar(&p.runs, "runs", 21, "the most runs that a median is taken over")
	flag.DurationVar(&p.budget, "budget", 4*time.Second, "an agent starts no further run of a job once it has spent this long on it")
	flag.BoolVar(&p.keep, "keep", false, "keep the files of each job, and the build with its symbols, as for a profiler")
	flag.Parse()
	if p.runs < 1 || *scale <= 0 || flag.NArg() > 0 {
		return p, errors.New("-runs and -scale must be above 0, and lists are written with commas; see -help")
	}
	if *wide {
		across, err := choose(surfaces(), surfaceName, *via)
		if err != nil {
			return p, err
		}
		p.columns, *peerList = columns(across), "none"
		p.budget /= time.Duration(max(1, len(across)))
	}
	peers, err := choose(peerAgents(), peerName, *peerList)
	if err != nil {
		return p, err
	}
	p.agents = append([]agent{glrsAgent()}, peers...)
	switch {
	case *jobList != "":
		if p.jobs, err = choose(all, jobName, *jobList); err != nil {
			return p, err
		}
	case *wide:
		p.jobs = slices.DeleteFunc(wideJobs(), func(j job) bool { return j.size == 0 && *scale != 1 })
	case len(peers) > 0:
		p.jobs = sharedJobs()
	default:
		p.jobs = ownJobs()
	}
	for i, j := range p.jobs {
		p.jobs[i].size = int(math.Ceil(float64(j.size) * *scale))
	}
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

// compare runs every job and prints the table. It fails if glrs did: a peer's failure is a result.
func (p plan) compare(ctx context.Context, out io.Writer) error {
	results, failed, jobs := results{}, []string{}, p.jobs
	if p.columns != nil {
		jobs = spread(jobs, p.columns)
	}
	for i, j := range jobs {
		if p.runJob(ctx, j, results); len(results[cell{j.name, p.agents[0].name}]) == 0 {
			failed = append(failed, j.name)
		}
		if !p.keep && !slices.ContainsFunc(jobs[i+1:], func(later job) bool { return later.folder() == j.folder() }) {
			_ = os.RemoveAll(filepath.Join(p.scratch, j.folder())) // the rest goes with the scratch folder
		}
	}
	table := results.table(p.jobs, p.agents)
	if p.columns != nil {
		table = results.matrix(p.jobs, p.columns, p.agents[0])
	}
	_, err := io.WriteString(out, table)
	if len(failed) > 0 {
		return fmt.Errorf("glrs failed %s", strings.Join(failed, ", "))
	}
	return err
}

// runJob lets the agents take turns, so that a change in the machine's load falls on all of them.
func (p plan) runJob(ctx context.Context, j job, results results) {
	start, spent := time.Now(), map[string]time.Duration{}
	agents := slices.DeleteFunc(slices.Clone(p.agents), func(a agent) bool { return !j.suits(a) })
	var counts []string
	for run := 1; len(agents) > 0 && ctx.Err() == nil; run++ {
		agents = slices.DeleteFunc(agents, func(a agent) bool {
			at := cell{j.name, a.name}
			got, took, err := p.try(ctx, j, a)
			if err != nil {
				log.Printf("%s failed the job %s: %v", a.name, j.name, err)
				delete(results, at)
				return true
			}
			results[at], spent[a.name] = append(results[at], got), spent[a.name]+took
			done := run == p.runs || spent[a.name] >= p.budget
			if done {
				counts = append(counts, fmt.Sprint(a.name, " ", run))
			}
			return done
		})
	}
	log.Printf("%s took %.0f s; runs: %s", j.name, time.Since(start).Seconds(), strings.Join(counts, ", "))
}
