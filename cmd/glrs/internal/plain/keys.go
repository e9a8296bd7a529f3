package plain

import (
	"context"
	"errors"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"glrs/cmd/glrs/internal/terminal"
	"glrs/extapi/ui"
)

// pause is the silence that ends a run of typing.
const pause = 500 * time.Millisecond

var errLeft = errors.New("the user left")

// keyboard is what earlier keys mean for the next one.
type keyboard struct {
	// ahead are the lines that were entered during work, and wait for its end.
	ahead []string
	// typedAt is when a key last went to the draft during work. Until a pause, a q is
	// only a letter, and no key answers a question that the user cannot have read.
	typedAt time.Time
	// interrupted says that Ctrl+C has asked the present work to stop.
	interrupted bool
	// unspelt is the rest of a "yes" or a "no" whose first letter has answered a question.
	unspelt string
	hotAt   time.Time
}

// nameOf names a key, and gives what it types. Both are empty for anything else.
func nameOf(event uv.Event) (name, typed string) {
	key, ok := event.(uv.KeyPressEvent)
	if !ok {
		return "", ""
	}
	if name = key.Keystroke(); name == "ctrl+j" {
		name = "enter"
	}
	return name, key.Text
}

// press gives a key to the question, to the work under way, or to the draft.
func (p *prompt) press(ctx context.Context, key uv.Event) error {
	name, typed := nameOf(key)
	typing := time.Since(p.typedAt) < pause && (p.draft.line != "" || len(p.ahead) > 0)
	switch {
	case name == "ctrl+z":
		p.console.show(row{})
		p.restore()
		suspend()
		return p.takeTerminal()
	case name == "ctrl+c" && (p.working() || p.question != nil):
		if p.interrupted {
			return ErrForced
		}
		p.interrupt()
		p.interrupted = true
	case p.question != nil && !typing:
		p.reply(key)
	case p.busy.Load() && (name == "esc" || strings.EqualFold(typed, "q") && !typing && p.draft.line == ""):
		p.interrupt()
	default:
		return p.write(ctx, key)
	}
	return nil
}

// enter submits a line, or has it wait if work is under way that it may not join.
func (p *prompt) enter(ctx context.Context, line string) {
	p.host.Remember(line)
	if !p.occupied() || p.work == nil && len(p.ahead) == 0 && p.host.RunsDuringTurn(line) {
		p.submit(ctx, line)
	} else if line != "" {
		p.ahead = append(p.ahead, line)
	}
}

func (p *prompt) interrupt() {
	p.ahead = nil
	if !p.host.Agent.Interrupt() && p.work != nil {
		p.work()
	}
	if p.question != nil {
		p.answer(nil, "^C")
	}
}

// write applies a key to the draft.
func (p *prompt) write(ctx context.Context, key uv.Event) error {
	if p.occupied() {
		p.typedAt = time.Now()
	}
	line := p.draft.line
	switch name, _ := nameOf(key); {
	case line == "" && name == "ctrl+d" && p.occupied():
		p.ahead = append(p.ahead, "exit")
	case line == "" && (name == "ctrl+c" || name == "ctrl+d"):
		return errLeft
	case name == "ctrl+c":
		p.draft = newEditor(sign, p.host.Prompts.All)
	case name == "enter":
		p.draft = newEditor(sign, p.host.Prompts.All)
		if unspelt := p.unspelt; unspelt != "" && strings.EqualFold(line, unspelt) {
			return nil
		}
		p.unspelt = ""
		p.enter(ctx, line)
	default:
		p.draft.apply(key)
	}
	return nil
}

// reply applies a key to the question.
func (p *prompt) reply(key uv.Event) {
	q := p.question
	name, typed := nameOf(key)
	// The o of "no" must not answer the next question.
	if rest, ok := strings.CutPrefix(p.unspelt, typed); ok && typed != "" && time.Since(p.hotAt) < pause {
		p.unspelt = rest
		return
	}
	q.alone = nil
	if choice := q.hot(typed); choice != nil {
		p.unspelt, p.hotAt = map[string]string{"y": "es", "n": "o"}[typed], time.Now()
		if p.unspelt != "" || !p.busy.Load() {
			p.choose(choice)
			return
		}
		q.alone = time.After(terminal.HotKeyPause)
	}
	switch shown := q.editor.row(); {
	case name == "esc", name == "ctrl+d" && q.editor.line == "":
		p.answer(nil, "(dismissed)")
	case name != "enter":
		q.editor.apply(key)
	case len(q.Choices) == 0:
		p.answer(&ui.Answer{Value: q.editor.line}, shown.before+shown.after)
	case q.named() != nil:
		p.choose(q.named())
	case len(q.all) > maxChoices && q.search():
		q.editor = newEditor(shown.sign, nil)
		p.console.print(q.String())
	default:
		q.editor = newEditor(shown.sign, nil)
		p.console.print("Give what stands in brackets before a choice, or press Esc for none.\n")
	}
}

func (p *prompt) choose(choice *ui.Choice) {
	p.answer(&ui.Answer{Value: choice.Value}, choice.Label)
}

// answer closes the question, and leaves a line that says how.
func (p *prompt) answer(answer *ui.Answer, how string) {
	p.console.show(row{})
	p.console.print(p.question.editor.sign + how + "\n")
	p.question.reply <- answer
	p.question = nil
}
