//go:build unix

package files

import (
	"bufio"
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func TestPagesAndColumnsAddUpToTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a語😀")), 1, 30, -1), 1, 20).Draw(t, "lines")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		text := strings.Join(want, ending) + rapid.SampledFrom([]string{"", ending}).Draw(t, "last")
		page := Range{Limit: rapid.IntRange(0, 5).Draw(t, "limit"), MaxLineBytes: rapid.IntRange(4, 40).Draw(t, "width"), MaxBytes: 50}
		read := func(part Range) Excerpt {
			got, err := readLines(bufio.NewReaderSize(strings.NewReader(text), 16), part, true)
			if err != nil || got.Total != len(want) || got.Replaced {
				t.Fatalf("%+v gave %+v, %v", part, got, err)
			}
			return got
		}
		var lines []string
		for more := true; more; {
			page.Offset = len(lines) + 1
			got := read(page)
			lines, more = append(lines, got.Lines...), got.More
			for cuts := got.Cuts; len(cuts) > 0; {
				rest := read(Range{Offset: cuts[0].Line, Limit: 1, Column: cuts[0].Column, MaxLineBytes: page.MaxLineBytes})
				lines[cuts[0].Line-1] += rest.Lines[0]
				cuts = append(cuts[1:], rest.Cuts...)
			}
		}
		if !slices.Equal(lines, want) {
			t.Fatalf("got %q", lines)
		}
	})
}

func TestReadAnswersForEveryKindOfFile(t *testing.T) {
	var picture, wide bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 9))))
	must(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 9000, 1))))
	root := project(t, map[string]string{
		"marked": "\uFEFFé\r\n", "utf16": "\xff\xfe\xe9\x00\r\x00\n\x00", "empty": "", "binary": "a\x00b",
		"picture": picture.String(), "broken": picture.String()[:50], "wide": wide.String(),
	})
	must(t, syscall.Mkfifo("pipe", 0o600))
	for path, want := range map[string][]string{"marked": {"é"}, "utf16": {"é"}, "empty": nil} {
		if got, err := root.Read(t.Context(), path, Range{}); err != nil || !slices.Equal(got.Lines, want) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	if got, err := root.Read(t.Context(), "picture", Range{}); err != nil || got.Image.MediaType != "image/png" {
		t.Errorf("got %+v, %v", got, err)
	}
	for path, want := range map[string]string{
		"binary": "binary file", "pipe": "not a regular file", ".": "directory", "absent": "no such file",
		"broken": "cannot be decoded", "wide": "9000x1", "marked": "offset 900 is past its end: it has 1 line",
	} {
		_, err := root.Read(t.Context(), path, Range{Offset: 900})
		wantError(t, err, want)
	}
}
