package prompts

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func add(t *testing.T, h *History, session string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err := h.Add(session, text); err != nil {
			t.Error(err)
		}
	}
}

func TestTwoInstancesLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var both sync.WaitGroup
	for _, session := range []string{"a", "b"} {
		both.Go(func() {
			h := Open(dir, "/project", false)
			for i := range 20 {
				add(t, h, session, fmt.Sprintf("%s\n%d", session, i))
			}
		})
	}
	both.Wait()
	h := Open(dir, "/project", false)
	if got := len(h.All()); got != 40 {
		t.Fatalf("%d prompts, want 40", got)
	}
	if err := h.Forget("a"); err != nil {
		t.Fatal(err)
	}
	for _, left := range [][]string{h.All(), Open(dir, "/project", false).All()} {
		if len(left) != 20 || left[0] != "b\n0" {
			t.Errorf("after Forget: %q", left)
		}
	}
	if info, _ := os.Stat(h.path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
	if other := Open(dir, "/other", false).All(); other != nil {
		t.Errorf("another project recalls %q", other)
	}
}

func TestWhatIsKept(t *testing.T) {
	dir := t.TempDir()
	h := Open(dir, "/project", false)
	if err := os.WriteFile(h.path, []byte("garbage\n{\"text\":\"old\"}\n{\"text\":\"to"), 0o600); err != nil {
		t.Fatal(err)
	}
	add(t, h, "s", "new", "new", " ", strings.Repeat("x", maxPrompt+1))
	add(t, Open(dir, "/project", true), "s", "private")
	if got := Open(dir, "/project", false).All(); !slices.Equal(got, []string{"old", "new"}) {
		t.Errorf("kept %.40q", got)
	}

	for i := range 40 {
		add(t, h, "s", fmt.Sprint(i, strings.Repeat("x", maxPrompt-9)))
	}
	got := Open(dir, "/project", false).All()
	if len(got) > 1+maxFile/(maxPrompt-9) || !strings.HasPrefix(got[len(got)-1], "39") {
		t.Errorf("kept %d prompts: %.4q", len(got), got)
	}
}
