//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"glrs/core/model/scripted"
)

var (
	echo         = figure{"key to echo, median", "ms"}
	slowestEcho  = figure{"key to echo, slowest", "ms"}
	frameFigures = []figure{cpu, echo, slowestEcho, memory}
)

func tuiFrames(ctx context.Context, t *trial) (figures, error) { return t.typeUnderCode(ctx, 0) }

func framesInCode(ctx context.Context, t *trial) (figures, error) {
	return t.typeUnderCode(ctx, 1000*t.size)
}

// typeUnderCode measures frames alone. A code block of some bytes arrives at once
// and then grows by 5 KB a second, and the figures are of 5 s of typing meanwhile.
func (t *trial) typeUnderCode(ctx context.Context, bytes int) (figures, error) {
	const line, growing = "\ttotal += price(item, \"net\") * %d // rounded later\n", "growing"
	event := func(text string) string {
		quoted, _ := json.Marshal(text)
		return fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{"content":%s}}]}`+"\n", quoted)
	}
	events := []string{event("```go\n" + strings.Repeat(fmt.Sprintf(line, 0), bytes/len(line)) + growing + "\n")}
	for n := range 2000 {
		events = append(events, event(strings.Replace(fmt.Sprintf(line, n), "rounded", growing, 1)))
	}
	t.server.Add(scripted.Reply{Events: events, PaceMs: 10})
	t.terminal = t.resuming()
	return t.inTerminal(ctx, func(term *terminal) (figures, error) {
		if _, err := term.tmux(ctx, "send-keys", "Enter"); err != nil {
			return nil, err
		}
		if err := term.await(ctx, growing, time.Minute, 50*time.Millisecond); err != nil {
			return nil, err
		}
		before := treeUsage(term.pid)
		echoes, err := term.timeEchoes(ctx)
		if err != nil {
			return nil, err
		}
		after := treeUsage(term.pid)
		return figures{
			cpu: ms(after.CPU - before.CPU), memory: mib(after.Memory), echo: median(echoes), slowestEcho: slices.Max(echoes),
		}, term.await(ctx, "Writing", 0, 0)
	})
}

// timeEchoes types 32 different letters in 5 s, and times each until the program
// writes it. It goes through tmux's control mode, so that no process start is timed.
func (term *terminal) timeEchoes(ctx context.Context) (echoes []float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	client := term.command(ctx, "tmux", "-u", "-S", term.socket, "-C", "attach")
	commands, err := client.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := client.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := client.Start(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, commands.Close(), client.Wait()) }()
	lines := bufio.NewScanner(output)
	for letter := 'а'; letter <= 'я'; letter++ {
		sleep(ctx, 150*time.Millisecond)
		start := time.Now()
		fmt.Fprintf(commands, "send-keys -l %c\n", letter)
		for !strings.ContainsRune(lines.Text(), letter) {
			if !lines.Scan() {
				return nil, fmt.Errorf("the letter %c was not echoed", letter)
			}
		}
		echoes = append(echoes, ms(time.Since(start)))
	}
	return echoes, nil
}
