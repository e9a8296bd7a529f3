package files

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRevisionAgreesWithTwoWholeTexts(t *testing.T) {
	var original []byte
	for n := 0; len(original) < 5*diffMargin; n++ {
		original = fmt.Appendf(original, "line %0200d\n", n)
	}
	rapid.Check(t, func(t *rapid.T) {
		r, want := revision{text: slices.Clone(original)}, original
		for range rapid.IntRange(0, 4).Draw(t, "changes") {
			from := rapid.IntRange(0, 1000).Draw(t, "place") * len(want) / 1000
			to := min(from+rapid.IntRange(0, 500).Draw(t, "length"), len(want))
			with := []byte(rapid.StringMatching(`[a\n]{0,9}`).Draw(t, "with"))
			r.replace(from, to, with)
			want = slices.Concat(want[:from], with, want[to:])
		}
		if got, want := r.diff(0), Diff(original, want, 0); got != want {
			t.Fatalf("the diff is %+v, not %+v", got, want)
		}
		if !bytes.Equal(r.text, want) || !bytes.Equal(r.original(), original) {
			t.Fatal("the text or its original is wrong")
		}
	})
}
