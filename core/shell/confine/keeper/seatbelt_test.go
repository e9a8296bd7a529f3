//go:build unix

package keeper

import (
	"slices"
	"strings"
	"testing"
)

// Seatbelt takes the last rule that matches, so the innermost path has to come last.
func TestSeatbeltOrdersRulesAndKeepsNamesOut(t *testing.T) {
	const project = `/t/home/a") (allow default`
	args := seatbelt(&Plan{
		Write: []string{project, "/t"}, ReadOnly: []string{"/t/home"},
		Protect: []string{project + "/.git/config"}, Hide: []string{"/t/home/.ssh"},
	}, "/t/own")
	rules := strings.Split(strings.TrimSpace(strings.TrimPrefix(args[len(args)-2], profile)), "\n")
	var got []string
	for i, rule := range rules {
		name, path, _ := strings.Cut(args[2*i+3], "=")
		got = append(got, strings.Replace(rule, `(param "`+name+`")`, strings.Replace(path, project, "PROJECT", 1), 1))
	}
	want := []string{
		"(allow file-write* (subpath /t))",
		"(deny file-write-unlink (literal /t))",
		"(deny file-write* (subpath /t/home))",
		"(deny file-read* file-write* (subpath /t/home/.ssh))",
		"(allow file-write* (subpath PROJECT))",
		"(deny file-write-unlink (literal PROJECT))",
		"(deny file-write-unlink (literal PROJECT/.git))",
		"(deny file-write* (subpath PROJECT/.git/config))",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
