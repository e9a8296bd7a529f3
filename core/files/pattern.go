package files

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// A pattern is a glob over slash-separated paths. One without a slash is
// matched against the last element only. A slash at the start of a glob or a
// path is otherwise of no account.
type pattern struct {
	glob     string
	nameOnly bool
	// exception marks one of [exclusions] that takes back those before it.
	exception bool
	// literals are in every match, and turn most paths down cheaply.
	literals []string
}

func newPattern(glob string) pattern {
	if name := strings.TrimPrefix(glob, "**/"); !strings.Contains(name, "/") {
		glob = name
	}
	plain := glob
	if open := strings.IndexAny(glob, `[{\`); open >= 0 {
		plain = glob[:open]
	}
	literals := strings.FieldsFunc(plain, func(r rune) bool { return r == '*' || r == '?' || r == '/' })
	slices.Reverse(literals)
	nameOnly := !strings.Contains(glob, "/")
	if plain != glob {
		// Doublestar would let a negated class match a slash.
		glob = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[!/-/", "[^", "[^/-/").Replace(glob)
	}
	return pattern{glob: strings.TrimPrefix(glob, "/"), nameOnly: nameOnly, literals: literals}
}

// match tests a path whose last element is name.
func (p *pattern) match(path, name string) bool {
	if p.nameOnly {
		path = name
	}
	for _, literal := range p.literals {
		if !strings.Contains(path, literal) {
			return false
		}
	}
	return doublestar.MatchUnvalidated(p.glob, strings.TrimPrefix(path, "/"))
}

// The matcher tries every way through a glob's braces, on every path.
const (
	maxGlobBytes = 8 << 10
	maxGlobWays  = 1000
)

// ways multiplies the choices in a glob's braces, and stops once past the limit.
func ways(glob string) int {
	total, choices := 1, []int{}
	for i := 0; i < len(glob) && total <= maxGlobWays; i++ {
		switch last := len(choices) - 1; {
		case glob[i] == '\\':
			i++
		case glob[i] == '{':
			choices = append(choices, 1)
		case glob[i] == ',' && last >= 0:
			choices[last]++
		case glob[i] == '}' && last >= 0:
			total, choices = total*choices[last], choices[:last]
		}
	}
	return total
}

func checkGlob(glob string) error {
	if len(glob) > maxGlobBytes || ways(glob) > maxGlobWays {
		return fmt.Errorf("a glob may have %d KiB, and its braces %d combinations: use several simpler ones", maxGlobBytes>>10, maxGlobWays)
	}
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob: close each [ and {, or escape it with a backslash", glob)
	}
	return nil
}

// exclusions are patterns over absolute paths. They ignore case, as many file systems do.
type exclusions []pattern

// fold makes names equal that differ only in case, or in how their accents are encoded.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// exclusions reads the globs of [Scope.Exclude]. Each also covers the place
// that its fixed part leads to through symbolic links.
func (r Root) exclusions(globs []string) (exclusions, error) {
	var all exclusions
	for _, glob := range globs {
		if err := checkGlob(glob); err != nil {
			return nil, err
		}
		glob = strings.TrimSuffix(glob, "/")
		if anywhere(glob) {
			name, exception := strings.CutPrefix(glob, "!")
			p := newPattern(fold(name))
			p.exception = exception
			all = append(all, p)
			continue
		}
		fixed, rest := doublestar.SplitPattern(glob + "/")
		fixed, err := r.expand(fixed)
		if err != nil {
			return nil, err
		}
		places := []string{fixed}
		if resolved, err := Resolve(fixed); err == nil && resolved != fixed {
			places = append(places, resolved)
		}
		for _, place := range places {
			all = append(all, newPattern(fold(path.Join(quoteGlob(filepath.ToSlash(place)), rest))))
		}
	}
	return all, nil
}

func anywhere(glob string) bool {
	return !strings.Contains(glob, "/") || strings.HasPrefix(glob, "**/")
}

// expand makes a path absolute that may start with "~".
func (r Root) expand(path string) (string, error) {
	inHome, ok := strings.CutPrefix(path+"/", "~/")
	if !ok {
		return r.Abs(path), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, inHome), err
}

func quoteGlob(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(text)
}

func (e exclusions) match(path, name string) bool {
	if len(e) > 0 {
		path, name = fold(path), fold(name)
	}
	for i := len(e) - 1; i >= 0; i-- {
		if e[i].match(path, name) {
			return !e[i].exception
		}
	}
	return false
}

// cover reports whether the absolute path, or a folder above it, is excluded.
func (e exclusions) cover(path string) bool {
	parent := filepath.Dir(path)
	return e.match(filepath.ToSlash(path), filepath.Base(path)) || parent != path && e.cover(parent)
}
