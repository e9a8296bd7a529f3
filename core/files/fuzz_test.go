package files

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Frontmatter is refused or is plain data that does not swell, and it leaves the body alone.
func FuzzFrontmatter(f *testing.F) {
	for _, seed := range []string{"", "a: &x [1, {b: c}]\nd: *x", "Use: when: #12\n\tk: >\n  x", "? [a]\n: b\n- c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, front string) {
		doc, err := parseMarkdown(strings.Split("---\n"+front+"\n---\nbody", "\n"))
		if err != nil {
			return
		}
		data, err := json.Marshal(doc.Data)
		if err != nil || len(data) > 8*len(front)+8 || doc.Body != "body" && !strings.Contains(front, "---") {
			t.Fatalf("%q gives %s and %q (%v)", front, data, doc.Body, err)
		}
	})
}

// The literals of an ignore rule, which are there for speed, never change what it matches.
func FuzzIgnoreRule(f *testing.F) {
	for _, seed := range []string{"*.go", "/a/**/b?.go", "![!x]/{b}", `a/b\ `, "**/[[:alpha:]]*.go/", "a/**"} {
		f.Add(seed, "a/b1.go")
	}
	f.Fuzz(func(t *testing.T, line, file string) {
		quick, ok := parseRule(line)
		if !ok || !utf8.ValidString(line+"/"+file) || path.Clean("/"+file) != "/"+file {
			return
		}
		slow := quick.pattern
		slow.literals = nil
		if got := quick.match(file, path.Base(file)); got != slow.match(file, path.Base(file)) {
			t.Fatalf("%q on %q: %v", line, file, got)
		}
	})
}

// Grep finds the lines that package regexp finds.
func FuzzGrep(f *testing.F) {
	for _, seed := range []string{`\bfo+\b`, `^(?i:ſ|é)$`, `a.*c|[^\w]{2}`, `\B$`, `(?m)^x?\z`} {
		f.Add(seed, "foo bar\r\nS\n\nabc É\xff\n", true)
	}
	f.Fuzz(func(t *testing.T, pattern, text string, ignoreCase bool) {
		expr, err := compileQuery(Query{Pattern: pattern, IgnoreCase: ignoreCase})
		reference, referenceErr := regexp.Compile(map[bool]string{true: "(?i)"}[ignoreCase] + pattern)
		if err != nil || referenceErr != nil {
			return
		}
		var got, want []string
		expr.newFinder().each([]byte(text), func(start, end, _ int) bool {
			got = append(got, text[start:end])
			return true
		})
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"); reference.MatchString(line) {
				want = append(want, line)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q finds %q, want %q", pattern, text, got, want)
		}
	})
}

// An exact edit is a plain replacement, whichever way the lines end, and its diff adds up.
func FuzzEdit(f *testing.F) {
	f.Add("a\nb\nc\n", "b\n", "x\ny\n", false)
	f.Add("aaa ‘q’ \nz", "aa", "", true)
	f.Add("‘q’ \nz\xff", "'q'\nz", "w", false)
	f.Fuzz(func(t *testing.T, text, from, to string, all bool) {
		edit := Edit{Old: from, New: to, All: all}
		unix := revision{text: []byte(text)}
		err := unix.apply(edit)
		if err != nil || !strings.Contains(text, from) || strings.Contains(text+from+to, "\r") {
			return
		}
		want := strings.ReplaceAll(text, from, to)
		diff := unix.diff(0)
		lines := func(s string) int { return len(slices.Collect(strings.Lines(s))) }
		if string(unix.text) != want || string(unix.original()) != text || diff.Added-diff.Removed != lines(want)-lines(text) {
			t.Fatalf("%+v in %q gives %q and %+v", edit, text, unix.text, diff)
		}
		dos := strings.NewReplacer("\n", "\r\n").Replace
		windows := revision{text: []byte(dos(text))}
		err = windows.apply(edit)
		if strings.Contains(text, "\n") && utf8.ValidString(from) && (err != nil || string(windows.text) != dos(want)) {
			t.Fatalf("%+v in %q gives %q (%v)", edit, dos(text), windows.text, err)
		}
	})
}
