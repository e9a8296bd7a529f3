package extapi

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"glrs/core"
	"glrs/core/text"
)

// TestContract fails when glrs.d.ts, the live g and the manual do not name the same members and events.
func TestContract(t *testing.T) {
	types := read(t, "glrs.d.ts")
	live := liveMembers(t)
	agree(t, "member", live, "glrs.d.ts", declared(bodyOf(types, "Glrs"), "g.", types))
	agree(t, "member", live, "docs/extension-api.md", tabled(read(t, "../docs/extension-api.md"), "`(g\\.[\\w.]+)"))

	agree(t, "event", eventNames[:], "glrs.d.ts", declared(bodyOf(types, "Events"), "", ""))
	agree(t, "event", eventNames[:], "docs/events.md", tabled(read(t, "../docs/events.md"), "`(\\w+)`"))
}

func agree(t *testing.T, kind string, live []string, file string, listed []string) {
	t.Helper()
	for _, name := range live {
		if !slices.Contains(listed, name) {
			t.Errorf("%s lacks the %s %s", file, kind, name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(live, name) {
			t.Errorf("%s has the %s %s, which does not exist", file, kind, name)
		}
	}
}

// freshHome keeps a host away from the user's own config and data.
func freshHome(t *testing.T) string {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "GLRS_CONFIG_HOME"} {
		t.Setenv(variable, home)
	}
	t.Setenv("GLRS_OFFLINE", "1")
	return home
}

// liveMembers asks an extension what it is given.
func liveMembers(t *testing.T) (members []string) {
	home := freshHome(t)
	if err := os.CopyFS(filepath.Join(home, "extensions"), os.DirFS("testdata/contract")); err != nil {
		t.Fatal(err)
	}
	h, err := New(Options{Dir: t.TempDir(), Mode: CLI})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	h.Agent.Subscribe(func(e core.Event) {
		if printed, ok := e.(core.Printed); ok && printed.Problem {
			t.Error(text.Plain(printed.Lines))
		} else if ok {
			members = strings.Fields(text.Plain(printed.Lines))
		}
	})
	if err := h.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return members
}

// bodyOf returns the lines between the braces of an object type, or "".
func bodyOf(types, name string) string {
	found := regexp.MustCompile(`(?ms)^export type ` + regexp.QuoteMeta(name) + ` = \{\n(.*?)^\};`).FindStringSubmatch(types)
	if found == nil {
		return ""
	}
	return found[1]
}

// declared lists the properties in a type's body. One that is an object of
// methods, in place or by the name of its type, stands for those.
func declared(body, prefix, types string) (names []string) {
	property := regexp.MustCompile(`(?m)^  (\w+)\??: (?:\{\n((?:    .*\n)*)  \};|(\w+);)?`)
	for _, found := range property.FindAllStringSubmatch(body, -1) {
		inner := regexp.MustCompile(`(?m)^  `).ReplaceAllString(found[2], "") + bodyOf(types, found[3])
		if regexp.MustCompile(`(?m)^  \w+: [(<]`).MatchString(inner) {
			names = append(names, declared(inner, prefix+found[1]+".", types)...)
		} else {
			names = append(names, prefix+found[1])
		}
	}
	return names
}

// tabled lists what pattern finds in the first cells of a page's tables.
func tabled(page, pattern string) (names []string) {
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(page, -1) {
		for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(cell, -1) {
			names = append(names, found[1])
		}
	}
	return names
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}
