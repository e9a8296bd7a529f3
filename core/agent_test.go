package core

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"glrs/core/model"
	_ "glrs/core/seeded"
	"glrs/core/session"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// puppet is a host whose every step waits for the test to hand it a reply.
type puppet struct {
	asked   chan struct{}
	replies chan model.Message
}

func (puppet) OpenTurn(_ context.Context, in Input) (string, error) { return in.Text, nil }
func (puppet) Reads(string) bool                                    { return false }
func (puppet) CloseTurn(TurnEnded)                                  {}

func (puppet) Call(context.Context, model.Call, func(string)) Result { return Result{Text: "ran"} }

func (p puppet) Step(ctx context.Context, _ int, req *model.Request) (model.Reply, error) {
	req.OnDelta(model.Delta{Text: "partial"})
	select {
	case p.asked <- struct{}{}:
	default:
	}
	select {
	case m := <-p.replies:
		return model.Reply{Message: m}, nil
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	}
}

func newPuppet(options Options) (*Agent, puppet) {
	p := puppet{make(chan struct{}, 1), make(chan model.Message)}
	return New(p, session.New("/"), options), p
}

func said(a *Agent) string {
	var texts []string
	for _, m := range a.Log().Messages() {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "|")
}

func TestAnInterruptKeepsThePartialReplyAndHoldsTheQueue(t *testing.T) {
	a, p := newPuppet(Options{})
	a.Send(Input{Text: "one"})
	<-p.asked
	a.Send(Input{Text: "two"})
	a.Send(Input{Text: "three"})
	if _, _, err := a.Hold(t.Context(), "compacting"); err == nil {
		t.Error("held a running turn")
	}
	a.Interrupt()
	a.Wait()
	if back, _ := a.TakeBack(); !a.Idle() || a.Pending() != 1 || back.Text != "three" {
		t.Fatalf("idle %v, pending %d, took back %q", a.Idle(), a.Pending(), back.Text)
	}
	a.Release()
	p.replies <- model.Message{Text: "answer"}
	a.Wait()
	if got := said(a); got != "one|partial|two|answer" {
		t.Error(got)
	}
}

func TestLateSteeringGoesBeforeFollowUps(t *testing.T) {
	a, p := newPuppet(Options{FollowUpAll: true})
	a.Send(Input{Text: "one"})
	<-p.asked
	a.Send(Input{Text: "two"})
	a.Send(Input{Text: "steer", Steer: true})
	a.Send(Input{Text: "three"})
	for range 3 {
		p.replies <- model.Message{Text: "."}
	}
	a.Wait()
	if got := said(a); got != "one|.|steer|.|two\n\nthree|." {
		t.Errorf("%q", got)
	}
}

func TestNoMessageIsLostOrDoubled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, p := newPuppet(Options{SteerAll: rapid.Bool().Draw(t, "all")})
		var turns []string
		a.Subscribe(func(e Event) {
			if kind := e.Kind(); strings.HasPrefix(kind, "turn_") {
				turns = append(turns, kind)
			}
		})
		var sent, accounted []string
		offer := func(m model.Message) {
			select {
			case p.replies <- m:
			default:
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"send": func(t *rapid.T) {
				sent = append(sent, fmt.Sprintf("m%03d", len(sent)))
				a.Send(Input{Text: sent[len(sent)-1], Steer: rapid.Bool().Draw(t, "steer")})
			},
			"answer":    func(*rapid.T) { offer(model.Message{Text: "."}) },
			"call":      func(*rapid.T) { offer(model.Message{Calls: []model.Call{{Tool: "t"}}}) },
			"interrupt": func(*rapid.T) { a.Interrupt() },
			"release":   func(*rapid.T) { a.Release() },
			"hold": func(*rapid.T) {
				if _, done, err := a.Hold(context.Background(), "work"); err == nil {
					go done()
				}
			},
			"take back": func(*rapid.T) {
				if in, ok := a.TakeBack(); ok {
					accounted = append(accounted, in.Text)
				}
			},
		})
		a.Close()
		for in, ok := a.TakeBack(); ok; in, ok = a.TakeBack() {
			accounted = append(accounted, in.Text)
		}
		for _, m := range a.Log().Messages() {
			if m.Role == model.User {
				accounted = append(accounted, strings.Fields(m.Text)...)
			}
		}
		if slices.Sort(accounted); !slices.Equal(accounted, sent) {
			t.Fatalf("sent %v, and found %v", sent, accounted)
		}
		if strings.ReplaceAll(strings.Join(turns, ""), "turn_startturn_end", "") != "" {
			t.Fatalf("turns overlap: %v", turns)
		}
	})
}
