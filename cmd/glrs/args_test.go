package main

import (
	"slices"
	"strings"
	"testing"

	"glrs/extapi"
)

// A command line is refused, or else its words are arguments, in their order, and all after "--" is among them.
func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"-p|a|--Model=x/y|-h", "chat|--resume|--json|-p", "--level|3|-q|sub|--flag", "-|-é|--=|--tui=1"} {
		f.Add(seed)
	}
	taken := []extapi.FlagSpec{{}, {Short: "q", Boolean: true}}
	taken[0].Name, taken[1].Name = "level", "quiet"
	f.Fuzz(func(t *testing.T, line string) {
		args := append(strings.Split(line, "|"), "--", "--trust")
		for _, specs := range [][]extapi.FlagSpec{nil, taken} {
			inv, err := parse(args, specs)
			if err != nil {
				continue
			}
			rest := args
			for _, word := range inv.words {
				at := slices.Index(rest, word)
				if at < 0 {
					t.Fatalf("%q has the words %q", args, inv.words)
				}
				rest = rest[at+1:]
			}
			if !slices.Contains(inv.words, "--trust") || inv.Trust && !strings.Contains(strings.ToLower(line), "--trust") {
				t.Fatalf("%q: what follows -- was taken for a flag", args)
			}
		}
	})
}
