//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glrs/core/model"
	"glrs/core/model/scripted"
	"glrs/core/session"
)

var (
	echo         = figure{"key to echo, median", "ms"}
	slowestEcho  = figure{"key to echo, slowest", "ms"}
	frameFigures = []figure{cpu, echo, slowestEcho, memory}
)

// addHistory records a conversation of 10,000 messages, for the TUI to resume.
func addHistory(t *trial) error {
	log := session.Store{Dir: filepath.Join(t.home, ".local/share/glrs/sessions")}.Create(t.repo)
	for n := range 5000 {
		for _, e := range []*session.Entry{
			{Type: session.User, Message: model.Message{Text: fmt.Sprint("Question ", n)}},
			{Type: session.Assistant, Message: model.Message{Text: strings.TrimSuffix(markdown(1), lastWord)}},
		} {
			if _, err := log.Append(e); err != nil {
				return errors.Join(err, log.Close())
			}
		}
	}
	return errors.Join(log.Close(), writeFile(filepath.Join(t.dir, "resume"), log.ID))
}

// tuiFrames measures frames alone. A code block of some bytes arrives at once
// and then grows by 5 KB a second, and the figures are of 5 s of typing meanwhile.
func tuiFrames(bytes int) func(context.Context, *trial) (figures, error) {
	return func(ctx context.Context, t *trial) (figures, error) {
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
		if id, err := os.ReadFile(filepath.Join(t.dir, "resume")); err == nil {
			t.terminal = []string{"--resume", string(id)}
		}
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
