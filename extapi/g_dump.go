package extapi

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"glrs/core/redact"
	"glrs/core/text"
	"glrs/extapi/internal/aisdk"
	"glrs/extapi/internal/arg"
)

// dump writes a file that may be too large to pass through JavaScript.
func dump(c call) any {
	path, options := c.root().Abs(c.arg(0, "path").Str()), c.arg(2, "options")
	var redactor *redact.Redactor
	if given := options.Field("redact"); !given.Missing() {
		var rules redact.Rules
		var err error
		given.Decode(&rules)
		redactor, err = redact.New(rules)
		c.check(err)
	}
	write := c.host.dumper(c.arg(1, "content").Object(), redactor)
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, err
		}
		out := bufio.NewWriterSize(f, 256<<10)
		if err = cmp.Or(write(ctx, out), out.Flush(), f.Close()); err != nil {
			_ = os.Remove(path)
		}
		return nil, err
	})
}

// dumper takes hold of the content as it is now. What it returns may run off the loop.
func (h *Host) dumper(a arg.Value, r *redact.Redactor) func(context.Context, io.Writer) error {
	if !a.Field("text").Missing() {
		text := []byte(a.Field("text").Str())
		return func(_ context.Context, out io.Writer) error {
			_, err := out.Write(r.Text(text))
			return err
		}
	}
	if data := a.Field("json").JSON(); data != nil {
		return func(_ context.Context, out io.Writer) error { return dumpValue(out, r, data, "", "\n") }
	}
	switch a.Field("from").StrOr("") {
	case "log":
		entries := h.Agent.Log().Entries()
		return dumpList(r, entries.Len(), func(i int) any {
			e, _ := entries.At(i) // the entry tells of a failure
			return e
		})
	case "lastCall":
		last := cmp.Or(h.lastCall.Load(), &modelCall{})
		return dumpList(r, len(last.request.Messages), func(i int) any { return aisdk.MessageOf(last.request.Messages[i]) })
	}
	a.MustBe(`{text}, {json}, {from: "log"} or {from: "lastCall"}`)
	return nil
}

// dumpList holds one item in memory at a time.
func dumpList(r *redact.Redactor, n int, item func(i int) any) func(context.Context, io.Writer) error {
	return func(ctx context.Context, out io.Writer) error {
		_, err := io.WriteString(out, "[")
		for i, separator := 0, ""; i < n && err == nil; i, separator = i+1, "," {
			fmt.Fprint(out, separator, "\n  ")
			err = cmp.Or(ctx.Err(), dumpValue(out, r, item(i), "  ", ""))
		}
		fmt.Fprint(out, "\n]\n")
		return err
	}
}

func dumpValue(out io.Writer, r *redact.Redactor, v any, margin, end string) error {
	data, err := text.JSON(v)
	var indented bytes.Buffer
	if err == nil {
		err = json.Indent(&indented, r.JSON(data), margin, "  ")
	}
	if err == nil {
		indented.WriteString(end)
		_, err = indented.WriteTo(out)
	}
	return err
}
