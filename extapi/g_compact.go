package extapi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/internal/arg"
)

// compactMembers replace a stretch of history with a summary. When to, and the
// summary itself, are up to extensions.
func compactMembers() group { return group{"compact": inSession(compact)} }

const (
	compacting = "compacting"
	// defaultKeep is in tokens.
	defaultKeep = 20_000
)

var (
	errTooShort  = errors.New("there is nothing to fold")
	errVetoed    = errors.New("an extension cancelled it")
	errNoSummary = errors.New("no extension gave a summary; is `compact` disabled?")
)

// A compaction is one use of g.compact.
type compaction struct {
	*suite
	// of is the agent whose history is folded.
	of          *turns
	automatic   bool
	instruction string
	keep        int
	chooseCut   *callback

	summary string
	shrunk  map[string]string
}

func compact(c call) any {
	options := c.arg(0, "options")
	job := &compaction{suite: c.suite, of: c.suite.attended(), instruction: options.Field("instruction").StrOr(""), keep: defaultKeep}
	if keep := options.Field("keep"); !keep.Missing() {
		job.keep = keep.Int()
	}
	if cut := options.Field("cut"); !cut.Missing() {
		job.chooseCut = new(c.function(cut))
	}
	// The conversation is taken at once, so that a message sent next waits for the summary.
	outcome := make(chan fields, 1)
	if ctx, done, err := job.take(); err != nil {
		outcome <- fields{"outcome": "busy"}
	} else {
		go func() { outcome <- job.run(ctx, done) }()
	}
	return c.rt.Async(func(context.Context) (any, error) { return <-outcome, nil })
}

// take gets the history to itself: between two steps of a turn, or while the agent is idle.
func (j *compaction) take() (ctx context.Context, done func(), err error) {
	ctx, leave := j.of.interval.enter()
	if j.automatic = ctx != nil; !j.automatic {
		return j.of.agent.Hold(j.host.ctx, compacting)
	}
	j.of.agent.Publish(core.Working{Phase: compacting})
	return ctx, func() {
		j.of.agent.Publish(core.Working{})
		leave()
	}, nil
}

func (j *compaction) run(ctx context.Context, done func()) fields {
	dropped, kept, err := j.fold(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	done()

	_, refused := errors.AsType[*model.Error](err)
	switch {
	case err == nil:
		j.tell(j.host.ctx, compacted, j.of.child.sign(fields{"dropped": dropped, "kept": kept, "automatic": j.automatic}))
		return fields{"outcome": "compacted", "dropped": dropped, "kept": kept}
	case errors.Is(err, errTooShort):
		return fields{"outcome": "too-short"}
	case j.of.child == nil && (refused || errors.Is(err, errNoSummary)):
		j.tell(j.host.ctx, turnError, fields{"message": "compaction failed: " + err.Error()})
	}
	return fields{"outcome": "failed", "error": err.Error()}
}

// fold changes the history only if it returns no error.
func (j *compaction) fold(ctx context.Context) (dropped, kept int, err error) {
	history := j.of.agent.Log().Messages()
	cut, err := j.cut(ctx, history)
	if err != nil {
		return 0, 0, err
	}
	if cut == 0 {
		return 0, 0, errTooShort
	}
	if err := j.summarise(ctx, history[:cut], history[cut:]); err != nil {
		return 0, 0, err
	}
	e := session.Folded(j.summary, cut)
	e.Shrunk = j.shrunk
	j.of.agent.Record(e)
	return cut, len(history) - cut, nil
}

// cut returns how many messages to fold. It never parts a call from its result.
func (j *compaction) cut(ctx context.Context, history []*model.Message) (cut int, err error) {
	if j.chooseCut == nil {
		return cutAtTurn(history, j.keep), nil
	}
	type sized struct {
		Role    model.Role `json:"role"`
		Tokens  int        `json:"tokens"`
		Summary bool       `json:"summary,omitempty"`
	}
	outline := make([]sized, len(history))
	for i, m := range history {
		outline[i] = sized{m.Role, m.Tokens(), i == 0 && session.OpensWithSummary(history)}
	}
	err = j.chooseCut.patiently(ctx, func(result arg.Value) { cut = min(max(result.Int(), 0), len(history)) }, outline)
	for cut > 0 && cut < len(history) && history[cut].Role == model.ToolResult {
		cut--
	}
	return cut, err
}

// cutAtTurn cuts at the newest user message that leaves at least keep tokens,
// or failing that at the newest of all. An earlier summary alone is not worth folding.
func cutAtTurn(history []*model.Message, keep int) int {
	first, newest, tokens := 1, 0, 0
	if session.OpensWithSummary(history) {
		first = 2
	}
	for i := len(history) - 1; i >= first; i-- {
		tokens += history[i].Tokens()
		if history[i].Role != model.User {
			continue
		}
		if tokens >= keep {
			return i
		}
		newest = cmp.Or(newest, i)
	}
	return newest
}

// summarise asks the session_before_compact handlers for the summary.
func (j *compaction) summarise(ctx context.Context, folded, kept []*model.Message) error {
	j.shrunk = map[string]string{}
	// A model writes the summary, so it must not be shown what a context handler takes out.
	shown := model.Request{Messages: folded}
	if err := j.revise(j.of.child.carry(ctx), 0, &shown); err != nil {
		return err
	}
	signal, answered := context.WithCancel(ctx)
	defer answered()
	vetoed := false
	err := j.consult(ctx, beforeCompact, func() any {
		payload := j.withMessages(struct {
			Automatic   bool   `json:"automatic"`
			Instruction string `json:"instruction,omitempty"`
			Summary     string `json:"summary,omitempty"`
		}{j.automatic, j.instruction, j.summary}, "messages", shown.Messages)
		if ch := j.of.child; ch != nil {
			_ = payload.(*goja.Object).Set("agent", ch.id)
		}
		_ = payload.(*goja.Object).Set("signal", j.rt.Signal(signal))
		return j.withMessages(payload, "kept", kept)
	}, func(result arg.Value) bool {
		if result.IsObject() {
			var shrunk map[string]string
			result.Field("shrink").DecodeIfGiven(&shrunk)
			maps.Copy(j.shrunk, shrunk)
			j.instruction = result.Field("instruction").StrOr(j.instruction)
			j.summary = strings.TrimSpace(result.Field("summary").StrOr(j.summary))
		}
		vetoed = result.IsFalse()
		return vetoed
	})
	switch {
	case err != nil:
		return err
	case vetoed:
		return errVetoed
	case j.summary == "":
		return errNoSummary
	}
	return nil
}
