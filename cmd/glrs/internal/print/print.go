// Package print is the headless surface: `glrs -p`, and subcommands' output.
//
// Stdout gets the answer and stderr all else; with JSON, stdout gets every event.
package print

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"

	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// A Run shows one headless run.
type Run struct {
	host   *extapi.Host
	stdout io.Writer
	stderr io.Writer
	// live streams the reply. A pipe gets each reply whole instead, since what
	// was written cannot be taken back when a broken stream is asked for again.
	live *text.Cleaner
	// conversing makes what commands print output, as answers are.
	conversing bool

	mu       sync.Mutex
	midLine  bool
	thinking bool
	outcome  core.Outcome
	// unwritten is why stdout did not take the answer.
	unwritten error
}

// New starts to show the host's events.
func New(h *extapi.Host, stdout, stderr io.Writer, asJSON bool) *Run {
	r := &Run{host: h, stdout: stdout, stderr: stderr, outcome: core.Done}
	show := r.show
	if asJSON {
		r.write(sessionLine(h.Agent.Log()))
		show = r.showJSON
	} else if file, ok := stdout.(*os.File); ok && term.IsTerminal(file.Fd()) {
		r.live = &text.Cleaner{}
	}
	r.follow(show)
	return r
}

// Conversation starts to show the events of a session of many messages. With
// live, replies are written as they arrive.
func Conversation(h *extapi.Host, stdout, stderr io.Writer, live bool) *Run {
	r := &Run{host: h, stdout: stdout, stderr: stderr, outcome: core.Done, conversing: true}
	if live {
		r.live = &text.Cleaner{}
	}
	r.follow(r.show)
	return r
}

func (r *Run) follow(show func(core.Event)) {
	r.host.Agent.Subscribe(func(e core.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if end, ok := e.(core.TurnEnded); ok && end.Outcome != core.Done && r.outcome != core.Failed {
			r.outcome = end.Outcome
		}
		show(e)
	})
}

// Result returns the worst outcome of the turns so far, and why stdout did not take an answer.
func (r *Run) Result() (core.Outcome, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outcome, r.unwritten
}

// Run sends a message, and waits for its turn and for any that extensions add.
// The outcome is Done only if it was for all of them.
func (r *Run) Run(ctx context.Context, in core.Input) (core.Outcome, error) {
	r.host.Agent.Send(in)
	defer context.AfterFunc(ctx, r.host.Agent.Close)()
	r.host.Agent.Wait()
	return r.Result()
}

func (r *Run) show(e core.Event) {
	switch e := e.(type) {
	case core.Delta:
		if r.live != nil && !e.Reasoning {
			r.write(r.live.Next(e.Text))
		} else if r.live != nil && r.conversing && !r.thinking {
			r.thinking = true
			r.note("Thinking…")
		}
	case core.StepStarted:
		r.thinking = false
	case core.Retrying:
		r.note(fmt.Sprintf("[retry %d] %s; trying again in %s", e.Attempt, e.Reason, time.Duration(e.WaitMs)*time.Millisecond))
	case core.ToolStarted:
		detail := text.Flat(ui.Detail(e.Input))
		r.note(strings.TrimSpace("• " + e.Tool + " " + text.Clip(detail, 200)))
	case core.Printed:
		if r.conversing && !e.Problem {
			r.endLine()
			r.write(text.Plain(e.Lines))
		} else {
			r.note(strings.TrimSuffix(text.Plain(e.Lines), "\n"))
		}
	case core.Logged:
		r.showEntry(e.Entry)
	}
}

func (r *Run) showEntry(e *session.Entry) {
	switch e.Type {
	case session.Assistant:
		if announced := r.thinking; !announced && e.Reasoning != "" && r.host.ShowsReasoning(e.Variant) {
			r.note(strings.TrimSpace(e.Reasoning))
		}
		switch {
		case r.live != nil || strings.TrimSpace(e.Text) == "":
		case len(e.Calls) > 0:
			r.note(strings.TrimSpace(e.Text))
		default:
			r.write(text.Clean(e.Text))
		}
		r.endLine()
	case session.Tool:
		if e.Failed {
			first, _, _ := strings.Cut(e.Text, "\n")
			r.note("  " + e.Tool + " failed: " + text.Clip(strings.TrimPrefix(first, "ERROR: "), 400))
		}
	case session.Notice:
		r.note(e.Text)
	case session.Error:
		r.note("glrs: " + e.Text)
	}
}

func (r *Run) write(s string) {
	if s == "" || r.unwritten != nil {
		return
	}
	r.midLine = !strings.HasSuffix(s, "\n")
	if _, err := io.WriteString(r.stdout, s); err != nil {
		r.unwritten = fmt.Errorf("cannot write the answer: %w", err)
	}
}

func (r *Run) endLine() {
	if r.midLine {
		r.write("\n")
	}
}

// note writes a line of anything that is not the answer.
func (r *Run) note(s string) {
	r.endLine()
	fmt.Fprintln(r.stderr, text.Clean(s))
}

// Subcommand returns the subscriber for a run without a session, where what
// extensions print is the output.
func Subcommand(stdout, stderr io.Writer) func(core.Event) {
	return func(e core.Event) {
		if printed, ok := e.(core.Printed); ok && printed.Problem {
			fmt.Fprint(stderr, text.Plain(printed.Lines))
		} else if ok {
			fmt.Fprint(stdout, text.Plain(printed.Lines))
		}
	}
}
