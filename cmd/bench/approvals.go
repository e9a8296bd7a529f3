//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// decisions times the approvals gate on a mix of commands, none of which is run. What a single
// round of them takes, start-up included, is left out.
func decisions(ctx context.Context, t *trial) (figures, error) {
	const rounds = 400
	commands := []string{
		"git status --short", "grep -rn TODO . | head -20", "go test ./... 2>&1 | tail -30",
		"sed -n 1,80p README.md", "git add -A && git commit -m 'Mend it'",
	}
	explain := func(times int) (time.Duration, error) {
		var in strings.Builder
		for i := range times * len(commands) {
			fmt.Fprintf(&in, "%q\n", commands[i%len(commands)])
		}
		line := t.commandLine([]string{"approvals", "explain", "--json"})
		cmd := t.command(ctx, line[0], line[1:]...)
		cmd.Stdin = strings.NewReader(in.String())
		start := time.Now()
		out, err := output(cmd)
		if got := strings.Count(out, `"stage"`); err == nil && got != times*len(commands) {
			err = fmt.Errorf("it decided %d of %d commands", got, times*len(commands))
		}
		return time.Since(start), err
	}
	one, err := explain(1)
	if err != nil {
		return nil, err
	}
	many, err := explain(1 + rounds)
	return figures{perDecision: 1000 * ms(many-one) / float64(rounds*len(commands))}, err
}

// confinementCost compares the same steps with approvals off and on.
func confinementCost(ctx context.Context, t *trial) (figures, error) {
	t.ordinary = true
	free, err := shellSteps(ctx, t)
	if err != nil {
		return nil, err
	}
	confined, err := guardedSteps(ctx, t)
	if err != nil {
		return nil, err
	}
	o, err := t.execute(ctx, "doctor")
	if err == nil && !strings.Contains(o.stdout, "full:") {
		err = fmt.Errorf("this machine cannot confine fully: %s", o.stdout)
	}
	return figures{perCommand: (confined[wall] - free[wall]) / float64(t.size)}, err
}
