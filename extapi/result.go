package extapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"glrs/core"
	"glrs/core/session"
	"glrs/runtime"
)

// maxResult is how many characters of a tool's result the model gets.
const maxResult = 30_000

// resultOf reads what a tool returned.
func resultOf(returned arg) core.Result {
	switch {
	case returned.missing():
		return core.Result{}
	case !returned.isObject():
		return core.Result{Text: returned.String()}
	case !returned.field("content").isString():
		returned.mustBe("a string, or an object whose content is one")
	}
	result := core.Result{Text: returned.field("content").str(), Failed: returned.field("failed").truthy()}
	returned.field("images").decodeIfGiven(&result.Images)
	// Data is only for show, so a tool does not fail over data that is not JSON.
	result.Data, _ = returned.call.rt.JSON(returned.field("data").Value)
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
	if late := (timedOut{}); errors.As(context.Cause(ctx), &late) {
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

// Detail picks out of a tool's input the few words that say what the call is about.
func Detail(input json.RawMessage) string {
	var in struct {
		Command, Pattern, Path string
		URLs                   []string
		Files                  []struct{ Path string }
	}
	_ = json.Unmarshal(input, &in) // a field of another type just stays empty
	switch {
	case in.Command+in.Pattern+in.Path != "":
		return cmp.Or(in.Command, in.Pattern, in.Path)
	case len(in.URLs) == 1:
		return in.URLs[0]
	case len(in.URLs) > 1:
		return fmt.Sprintf("%d pages", len(in.URLs))
	case len(in.Files) == 1:
		return in.Files[0].Path
	case len(in.Files) > 1:
		return fmt.Sprintf("%d files", len(in.Files))
	}
	return ""
}
