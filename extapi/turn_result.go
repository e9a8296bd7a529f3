package extapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"glrs/core"
	"glrs/core/session"
	"glrs/extapi/clock"
	"glrs/extapi/internal/arg"
	"glrs/runtime"
)

// maxResult is how many characters of a tool's result the model gets.
const maxResult = 30_000

// resultOf reads what a tool returned.
func (u *use) resultOf(returned arg.Value) core.Result {
	switch {
	case returned.Missing():
		return core.Result{}
	case !returned.IsObject():
		return core.Result{Text: returned.String()}
	case !returned.Field("content").IsString():
		returned.MustBe("a string, or an object whose content is one")
	}
	result := core.Result{Text: returned.Field("content").Str(), Failed: returned.Field("failed").Truthy()}
	returned.Field("images").DecodeIfGiven(&result.Images)
	// Data is only for show, so a tool does not fail over data that is not JSON.
	result.Data, _ = u.rt.JSON(returned.Field("data").Value)
	return result
}

// failure is the result of a call that ended in err.
func failure(ctx context.Context, err error) core.Result {
	if ctx.Err() != nil {
		return bounded(ctx, core.Result{})
	}
	// What a tool throws is for the model, which has no use for the position.
	if thrown, ok := err.(*runtime.Error); ok { //nolint:errorlint // a wrapped one is an extension's fault, and keeps its position
		err = errors.New(thrown.Message)
	}
	return core.Result{Text: "ERROR: " + err.Error(), Failed: true}
}

// bounded caps a result, marks it if ctx cut the call short, and judges it by its marks.
func bounded(ctx context.Context, result core.Result) core.Result {
	last := result.Text[strings.LastIndexByte(result.Text, '\n')+1:]
	result.Failed = result.Failed || strings.HasPrefix(result.Text, "ERROR:") ||
		last == session.Interrupted || strings.HasPrefix(last, "[timed out")
	result.Fruitless = strings.HasPrefix(last, "[exit ") && last != "[exit 0]"

	if ctx.Err() == nil {
		result.Text = capped(result.Text)
		if result.Text == "" && len(result.Images) == 0 {
			// Some providers refuse an empty result.
			result.Text = "(no output)"
		}
		return result
	}
	mark := session.Interrupted
	if late := (clock.TimedOut{}); errors.As(context.Cause(ctx), &late) {
		mark = "[" + late.Error() + "]"
	}
	partial := capped(strings.TrimSpace(strings.TrimSuffix(result.Text, session.Interrupted)))
	result.Text, result.Failed = strings.TrimSpace(partial+"\n"+mark), true
	return result
}

func capped(s string) string {
	count := 0
	for at := range s {
		if count == maxResult {
			// A result that a tool passes on from g.call has been cut once, and keeps its count.
			if rest := s[at:]; strings.HasPrefix(rest, "\n[truncated, ") && len(rest) < 50 {
				return s
			}
			return fmt.Sprintf("%s\n[truncated, %d chars omitted]", s[:at], utf8.RuneCountInString(s[at:]))
		}
		count++
	}
	return s
}
