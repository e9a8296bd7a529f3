//go:build unix

package files

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func git(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", args...).Output()
	must(t, err)
	return string(out)
}

func joined(min, max int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), min, max), func(s []string) string { return strings.Join(s, "") })
}

func TestListAgreesWithGit(t *testing.T) {
	tree := map[string]string{}
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/ab/", ".c/"} {
		for _, name := range []string{"c", "a.c", "b1", "{a}", "c ", "#c", "!c"} {
			tree[dir+name] = ""
		}
	}
	root := project(t, tree)
	git(t, "init", "-q")
	global := os.Getenv("HOME") + "/ignore"
	git(t, "config", "--global", "core.excludesFile", "~/ignore")
	element := rapid.OneOf(rapid.SampledFrom([]string{"a", "b", "c", "*", "**", "*.c", "{a}", `c\ `, `\#c`, `\!c`, "#c", "["}),
		joined(1, 3, "a", "b", "*c", "?", "[ab]", "[!a]", "[[:digit:]]", ".c"))
	line := rapid.Custom(func(t *rapid.T) string {
		return joined(0, 1, "!").Draw(t, "not") + joined(0, 1, "/").Draw(t, "anchor") +
			strings.Join(rapid.SliceOfN(element, 1, 3).Draw(t, "glob"), "/") +
			joined(0, 1, "/", " ").Draw(t, "end") + joined(1, 1, "\n", "\r\n").Draw(t, "ending")
	})
	rapid.Check(t, func(r *rapid.T) {
		for _, file := range []string{global, ".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"} {
			put(t, file, strings.Join(rapid.SliceOfN(line, 0, 3).Draw(r, "rules"), ""))
		}
		want := strings.FieldsFunc(git(t, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		for _, dir := range []string{"", "a/", "a/b/"} {
			var inside []string
			for _, path := range want {
				if rest, ok := strings.CutPrefix(path, dir); ok {
					inside = append(inside, rest)
				}
			}
			got, err := root.List(t.Context(), Scope{Path: dir, Dotfiles: true})
			slices.Sort(got)
			// Git has nothing to say of a folder that it ignores.
			if err != nil || !slices.Equal(got, inside) && (dir == "" || inside != nil) {
				r.Fatalf("in %q got %q, %v; git lists %q", dir, got, err, inside)
			}
		}
	})
}

func TestScope(t *testing.T) {
	root := project(t, map[string]string{
		".gitignore": "out/\n*.log\n", ".github/ci.yml": "", ".git/config": "", "out/x.js": "",
		"src/a.go": "", "src/a.log": "", "src/key/k.pem": "", "src/sub/b.go": "", "top.go": "",
		"vendor/.git": "", "vendor/v.log": "",
	})
	must(t, syscall.Mkfifo("pipe", 0o600))
	must(t, os.Symlink("src/key", ".link"))
	for want, scope := range map[string]Scope{
		"src/a.go src/key/k.pem src/sub/b.go top.go vendor/v.log": {},
		"src/a.go src/sub/b.go top.go":                            {Glob: "*.go"},
		"src/a.go":                                                {Glob: string(root) + "/src/*.go"},
		"src/sub/b.go":                                            {Glob: "src/sub/"},
		"top.go":                                                  {Glob: "./*.go"},
		"top.go vendor/v.log":                                     {Glob: "!src"},
		".github/ci.yml":                                          {Glob: ".git*/**/*.{yml,yaml}"},
		"x.js":                                                    {Path: "out"},
		"a.go a.log sub/b.go":                                     {Path: "src", Ignored: true, Exclude: []string{"*.PEM"}},
		"a.go sub/b.go":                                           {Path: "src", Exclude: []string{".link/**"}},
		"a.go key/k.pem":                                          {Path: "src", Exclude: []string{"**/src/sub"}},
	} {
		if got, err := root.List(t.Context(), scope); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, %v", scope, got, err)
		}
	}
	_, err := root.Grep(t.Context(), Scope{Path: ".link/k.pem", Exclude: []string{"src/key"}}, Query{})
	wantError(t, err, "excluded")
	_, err = root.Grep(t.Context(), Scope{Path: "pipe"}, Query{})
	wantError(t, err, "not a regular file")
	_, err = root.Glob(t.Context(), Scope{Path: "top.go"}, 0)
	wantError(t, err, "not a directory")
	_, err = root.Glob(t.Context(), Scope{Glob: "[a"}, 0)
	wantError(t, err, "not a valid glob")
}

func TestGlobPutsTheNewestFirst(t *testing.T) {
	root := project(t, map[string]string{"a": "", "b": "", "c": ""})
	for name, second := range map[string]int64{"a": 1, "b": 1, "c": 2} {
		must(t, os.Chtimes(name, time.Time{}, time.Unix(second, 0)))
	}
	if got, err := root.Glob(t.Context(), Scope{}, 2); err != nil || !slices.Equal(got.Paths, []string{"c", "a"}) || got.Total != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFinderAgreesWithRegexp(t *testing.T) {
	pattern := joined(1, 6, "a", "ab", "B", "k", "é", "語", " ", ".", "|", "a*", "(ab|ba)", "(b|)", "(?i:Ab)", "b+", "a{2}",
		"[^a]", `\w`, `\s`, `\b`, `\B`, "^", "$", `\x{FFFD}`, "(?s:.)")
	line := joined(0, 12, "a", "b", "A", "B", "K", "\u212a", "é", "É", "語", " ", "\xe9", "@[")
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 0, 60).Draw(t, "lines")
		ending := joined(1, 1, "\n", "\r\n").Draw(t, "ending")
		for range 30 {
			source := joined(0, 1, "(?i)").Draw(t, "flags") + pattern.Draw(t, "pattern")
			oracle := regexp.MustCompile(source)
			expr, err := compileQuery(Query{Pattern: source})
			if err != nil {
				t.Fatal(err)
			}
			var text string
			var got, want []string
			for _, line := range lines {
				if text += line + ending; oracle.MatchString(line) {
					want = append(want, line)
				}
			}
			expr.newFinder().each([]byte(text), func(start, end, _ int) bool {
				got = append(got, text[start:end])
				return true
			})
			if !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, want %q", source, got, want)
			}
		}
	})
}

func TestGrep(t *testing.T) {
	root := project(t, map[string]string{
		"a": "\uFEFFhit\r\n", "b": "hit\x00", "c": "\xff\xfeh\x00i\x00t\x00",
		"d": strings.Repeat("filler\n", 50_000) + strings.Repeat("語", 700_000) + "hit" + strings.Repeat("語", 9) + "\nhit",
		"e": strings.Repeat("hit\n", 9),
	})
	got, err := root.Grep(t.Context(), Scope{}, Query{Pattern: "hit", Limit: 5, MaxLineBytes: 16})
	must(t, err)
	var rows []string
	for _, m := range got.Matches {
		rows = append(rows, fmt.Sprint(m.Path[len(root):], ":", m.Line, ":", m.Text))
	}
	if want := "/a:1:hit /c:1:hit /d:50001:…語語hit語語… /d:50002:hit /e:1:hit"; strings.Join(rows, " ") != want || !got.More {
		t.Errorf("got %q, more: %v", rows, got.More)
	}
	for pattern, want := range map[string]string{"f(": "missing closing )", `a\nb`: "newline", "(?=a)": "lookaround"} {
		_, err := root.Grep(t.Context(), Scope{}, Query{Pattern: pattern})
		wantError(t, err, want)
	}
}
