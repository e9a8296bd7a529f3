//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"glrs/cmd/glrs/internal/ptytest"
	"glrs/core/model/scripted"
)

// A stage is a project, a home and a scripted model, for full-screen sessions to run in.
type stage struct {
	*ptytest.Terminal
	t     *testing.T
	model *scripted.Server
	dir   string
	cmd   *exec.Cmd
	env   []string
	setup []func(*vt.Emulator)
}

// newStage makes the test parallel. Call start once files and extensions are in place.
func newStage(t *testing.T, replies ...scripted.Reply) *stage {
	t.Parallel()
	s := &stage{t: t, model: scripted.Start(replies...), dir: t.TempDir()}
	t.Cleanup(s.model.Close)
	s.write("project/.git/HEAD", "")
	s.configure("")
	return s
}

// configure sets the user's config: the scripted model and then more keys.
func (s *stage) configure(keys string) {
	s.write("home/.config/glrs/config.json", fmt.Sprintf(`{"model": "mock/m", "providers": {"mock": {"api": %q,
		"models": {"m": {"metadata": {"context": 200000, "inputCost": 3, "outputCost": 15}}}}}%s, %s}`, s.model.URL, unguarded(keys), keys))
}

func (s *stage) write(name, content string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		s.t.Fatal(err)
	}
}

// extend installs extensions from testdata/screen.
func (s *stage) extend(names ...string) *stage {
	s.t.Helper()
	for _, name := range names {
		source, err := os.ReadFile("testdata/screen/" + name + ".ts")
		if err != nil {
			s.t.Fatal(err)
		}
		s.write("home/.config/glrs/extensions/"+name+".ts", string(source))
	}
	return s
}

// start runs glrs at 80x24, and waits for its first frame. Extensions load after that.
func (s *stage) start(args ...string) *stage {
	s.t.Helper()
	s.run(exec.Command("glrs", args...))
	s.Wait("─────")
	return s
}

// loaded waits for the banner. The extensions that follow its own may still be loading.
func (s *stage) loaded() *stage {
	s.t.Helper()
	s.Wait("/help for commands")
	return s
}

func (s *stage) run(cmd *exec.Cmd) {
	s.t.Helper()
	s.cmd, cmd.Dir = cmd, filepath.Join(s.dir, "project")
	cmd.Env = append([]string{"HOME=" + filepath.Join(s.dir, "home"), "PATH=" + os.Getenv("PATH"), "GLRS_OFFLINE=1"}, s.env...)
	s.Terminal = ptytest.Start(s.t, cmd, 80, 24, s.setup...)
}

// sent checks that the nth request holds a text, as JSON spells it.
func (s *stage) sent(n int, want string) {
	s.t.Helper()
	s.Until(fmt.Sprintf("request %d", n), func(string) bool { return len(s.model.Requests()) >= n })
	if body := string(s.model.Requests()[n-1].Body()); !strings.Contains(body, want) {
		s.t.Fatalf("request %d lacks %q: %s", n, want, body[max(0, len(body)-2000):])
	}
}

// idle waits for a text, and for the turn to be over.
func (s *stage) idle(text string) {
	s.t.Helper()
	s.Wait(text)
	s.Gone("esc stops")
}

func (s *stage) lacks(text string) {
	s.t.Helper()
	if screen := s.Screen(); strings.Contains(screen, text) {
		s.t.Fatalf("the screen has %q:\n%s", text, screen)
	}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}

func calls(tool string, input map[string]any) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Input: input}}}
}

func TestScreenTurnResumeAndExit(t *testing.T) {
	s := newStage(t, scripted.Reply{
		Reasoning: "pondering", Text: "# Plan\n- use **bold** and `code`", Chunk: 5, Usage: &scripted.Usage{Input: 50_000, Cached: 1000, Output: 1000},
	}).start("code", "first words")
	s.idle("• use bold and code")
	s.Wait("❯ first words", "💭 Thought", "mock/m", "25% of 200k", "2% cached", "$0.1")
	s.lacks("pondering")
	s.Press("ctrl+t")
	s.Wait("pondering")

	s.Submit("exit")
	if status := s.Exit(); status != 0 || s.Mode(ansi.ModeAltScreenSaveCursor) {
		t.Errorf("exit status %d, or still on the alternate screen", status)
	}
	_, id, _ := strings.Cut(s.Wait("• use bold and code", "glrs --resume "), "--resume ")
	s.start("--resume", strings.Fields(id)[0]).Wait("❯ first words", "• use bold and code", "25% of 200k")
}

func TestScreenRingsOnlyAfterALongTurn(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "Quick."}, calls("bash", map[string]any{"command": "sleep 10"}), scripted.Reply{Text: "Slow."})
	s.env = []string{"TERM_PROGRAM=iTerm.app"}
	const news = "The turn has ended"
	began := time.Now()
	s.start("code", "one").idle("Quick.")
	if strings.Contains(s.Output(), news) && time.Since(began) < 10*time.Second {
		t.Error("a short turn was announced")
	}
	s.Submit("two")
	s.Wait("Slow.")
	s.Until("the bell and the notification", func(string) bool {
		return strings.Contains(s.Output(), news) && strings.Contains(ansi.Strip(s.Output()), "\a")
	})
}

func TestScreenWrapsATableWithinItsColumn(t *testing.T) {
	s := newStage(t).start("code", "/status")
	s.Wait("  Compaction    at 197952", "\n                less room for the reply")
}
