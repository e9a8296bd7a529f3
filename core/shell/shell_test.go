//go:build unix

package shell

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

func run(t *testing.T, c Command) Result {
	t.Helper()
	result, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// ended counts a zombie as ended, since a container may have nobody to reap it.
func ended(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func TestRun(t *testing.T) {
	got := run(t, Command{
		Script: `echo "$0|$1|$NAME|$(cat)"; echo oops >&2; exit 3`,
		Args:   []string{"$(echo spliced)"}, Env: []string{"NAME=value"}, Stdin: "in",
	})
	want := Result{Stdout: Output{Head: "glrs|$(echo spliced)|value|in\n"}, Stderr: Output{Head: "oops\n"}, Code: 3}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := run(t, Command{Script: "kill -9 $$"}); got.Code != 137 {
		t.Errorf("a killed shell gave the code %d", got.Code)
	}
}

func TestBackgroundChildNeitherHoldsTheCallNorDies(t *testing.T) {
	dir := t.TempDir()
	got := run(t, Command{Dir: dir, Script: `(until [ -e go ]; do echo . >&2; sleep 0.01; done; echo late && touch alive) & echo up`})
	if got.Stdout.Head != "up\n" {
		t.Errorf("got %+v", got)
	}
	run(t, Command{Dir: dir, Script: "touch go"})
	eventually(t, "the child has printed and lived", func() bool {
		_, err := os.Stat(filepath.Join(dir, "alive"))
		return err == nil
	})
}

func TestInterruptEndsEveryChild(t *testing.T) {
	scripts := map[string]string{
		"child":          `sh -c 'echo $$; sleep 300; :' & wait`,
		"stubborn child": `sh -c 'trap "" TERM; echo $$; sleep 300; :' & wait`,
		"stubborn shell": `trap "" TERM; echo $$; sleep 300; :`,
	}
	if _, err := os.Stat("/proc/self"); err == nil {
		scripts["other group"] = `set -m; sh -c 'echo $$; exec sleep 300' & wait`
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			got, err := Run(ctx, Command{Script: script, OnOutput: func(string) { cancel() }})
			pid, _ := strconv.Atoi(strings.TrimSpace(got.Stdout.Head))
			if err != nil || !got.Interrupted || pid == 0 {
				t.Fatalf("got %+v, %v", got, err)
			}
			eventually(t, "the child has ended", func() bool { return ended(pid) })
		})
	}
}

func TestTimeout(t *testing.T) {
	if got := run(t, Command{Script: "sleep 300", Timeout: time.Millisecond}); !got.TimedOut || got.Interrupted {
		t.Errorf("got %+v", got)
	}
}

func TestLongOutputGoesToACappedPrivateFile(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	out := run(t, Command{Script: "echo first; head -c 40000000 /dev/zero; echo last", MaxStdout: 100}).Stdout
	if !strings.HasPrefix(out.Head, "first\n") || !strings.HasSuffix(out.Tail, "last\n") || !out.Replaced || !out.FileCut {
		t.Errorf("got %+v", out)
	}
	if info, err := os.Stat(out.File); err != nil || info.Size() != MaxFile || info.Mode() != 0o600 {
		t.Errorf("the file is %+v, %v", info, err)
	}
}

func TestCaptureKeepsBothEndsWhole(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab\né語😀"))).Draw(t, "text")
		c := capture{limit: rapid.IntRange(1, 60).Draw(t, "limit")}
		for rest := []byte(text); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "chunk")
			c.add(rest[:n])
			rest = rest[n:]
		}
		out := c.output()
		kept := out.Head + out.Tail
		if !strings.HasPrefix(text, out.Head) || !strings.HasSuffix(text, out.Tail) || !utf8.ValidString(kept) ||
			len(kept) > c.limit || len(kept)+int(out.Omitted) != len(text) {
			t.Fatalf("got %+v", out)
		}
		if saved, _ := os.ReadFile(out.File); out.Omitted > 0 && string(saved) != text {
			t.Fatalf("the file holds %q", saved)
		}
	})
}

func TestStreamingJoinsASplitCharacter(t *testing.T) {
	var seen string
	run(t, Command{Script: `printf 'a\350'; sleep 0.25; printf '\252\236'`, OnOutput: func(text string) { seen += text }})
	if seen != "a語" {
		t.Errorf("saw %q", seen)
	}
}

func TestFailedStartNamesItsCause(t *testing.T) {
	for want, c := range map[string]Command{
		"no such directory": {Script: "echo ok", Dir: filepath.Join(t.TempDir(), "gone")},
		"too long":          {Script: ": " + strings.Repeat("x", 8<<20)},
		"NUL byte":          {Script: "echo \x00"},
	} {
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
