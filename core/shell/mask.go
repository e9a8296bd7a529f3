package shell

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"
)

// minSecret is the length below which a value could as well be ordinary output.
const minSecret = 16

// A secret is a variable's value, and what stands for it.
type secret struct{ value, marker []byte }

// secrets returns the keys, tokens and passwords in the environment, longest first.
func secrets() (all []secret) {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		upper := strings.ToUpper(name)
		named := strings.Contains(upper, "BEARER") || slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"},
			func(end string) bool { return strings.HasSuffix(upper, end) })
		if value = strings.TrimSpace(value); !named || len(value) < minSecret {
			continue
		}
		if _, err := os.Lstat(value); err != nil { // Else it only says where the secret is.
			all = append(all, secret{[]byte(value), []byte("<withheld: $" + name + ">")})
		}
	}
	slices.SortFunc(all, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	return all
}

// A mask replaces secrets in a stream, wherever its reads happen to end.
type mask struct {
	secrets []secret
	// held is the end of the stream so far, if a secret starts that way.
	held []byte
}

// pass returns what may be shown now that p has arrived.
func (m *mask) pass(p []byte) []byte {
	if len(m.held) > 0 {
		p = append(m.held, p...)
	}
	hold := 0
	for _, s := range m.secrets {
		if bytes.Contains(p, s.value) {
			p = bytes.ReplaceAll(p, s.value, s.marker)
		}
	}
	for _, s := range m.secrets {
		for n := min(len(s.value)-1, len(p)); n > hold; n-- {
			if bytes.HasSuffix(p, s.value[:n]) {
				hold = n
			}
		}
	}
	m.held = bytes.Clone(p[len(p)-hold:])
	return p[:len(p)-hold]
}
