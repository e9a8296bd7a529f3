package model

import (
	"bytes"
	"slices"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestBodyReadsAsItsPiecesJoined(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.SliceOf(rapid.Byte())
		b := body{head: piece.Draw(t, "head"), items: rapid.SliceOf(piece).Draw(t, "items"), tail: piece.Draw(t, "tail")}
		want := slices.Concat(b.head, bytes.Join(b.items, []byte(",")), b.tail)
		if got := b.whole(); !bytes.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if err := iotest.TestReader(b.open(), want); err != nil {
			t.Fatal(err)
		}
	})
}
