package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	defaultRetries = 6
	// fewRetries is for failures that waiting seldom mends, such as a refused connection.
	fewRetries  = 2
	firstWait   = 250 * time.Millisecond
	longestWait = 2 * time.Minute
	// leastReply is the smallest output cap worth trying in place of compaction.
	leastReply = 1024
)

func (t target) streamWithRetries(ctx context.Context, req Request) (Reply, error) {
	var conceded []Concession
	var warnings []string
	for attempt := 1; ; attempt++ {
		sent := t.fitted(req, conceded)
		reply, err := t.provider.Stream(ctx, t.ModelID, sent)
		if err == nil {
			reply.Message.Conceded, reply.Warning = conceded, strings.TrimSpace(strings.Join(warnings, "\n"))
			t.account(sent, &reply)
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		if hook, ok := errors.AsType[refusedByHook](err); ok {
			return Reply{}, hook.error
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			return Reply{}, err
		}
		var wait time.Duration
		switch offers, lower := concessions(sent, failure), failure.lowerCap(cmp.Or(req.MaxTokens, failure.asked)); {
		case offers != nil:
			conceded, warnings = append(conceded, offers[0]), append(warnings, offers[0].warning(t.Label, failure))
		case attempt-len(conceded) > t.retries(failure):
			return Reply{}, failure.after(attempt)
		case lower > 0:
			req.MaxTokens = lower
		case failure.Class == Retryable:
			wait = failure.wait(attempt)
		default:
			return Reply{}, err
		}
		if req.OnRetry != nil {
			req.OnRetry(Retry{Attempt: attempt, Wait: wait, Cause: err})
		}
		select {
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (t target) retries(failure *Error) int {
	switch {
	case t.options.MaxRetries != nil:
		return *t.options.MaxRetries
	case failure.stubborn:
		return fewRetries
	}
	return defaultRetries
}

// wait is the time that the provider asked for, or else doubles with each attempt.
func (e *Error) wait(attempt int) time.Duration {
	if e.RetryAfter != nil {
		return *e.RetryAfter
	}
	wait := firstWait << min(attempt-1, 7)
	return wait + rand.N(wait/4)
}

// lowerCap returns an output cap under which the request may pass, or zero.
func (e *Error) lowerCap(current int) int {
	switch room := e.Window - e.Prompt; {
	case e.Class == OutputCap && e.allowed > 0 && (current == 0 || e.allowed < current):
		return e.allowed
	case e.Class == OutputCap && current/2 >= leastReply:
		return current / 2
	case e.Class == Overflow && e.Prompt > 0 && room >= leastReply && (current == 0 || room < current):
		return room
	}
	return 0
}

// after returns the error as it stands once the last attempt has failed.
func (e *Error) after(attempts int) *Error {
	last := *e
	last.Class = cmp.Or(e.ifPersistent, e.Class)
	if attempts > 1 && e.Class == Retryable {
		last.Message += fmt.Sprintf(" (tried %d times)", attempts)
	}
	return &last
}
