//go:build linux

package confine_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"glrs/core/shell"
	"glrs/core/shell/confine"
	"glrs/core/shell/confine/keeper"
)

// TestMain lets the test binary stand in for a client, a server and glrs.
func TestMain(m *testing.M) {
	var err error
	switch args := os.Args[1:]; os.Getenv("ROLE") {
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "serve":
		if _, err = net.Listen(args[0], args[1]); err == nil {
			fmt.Println("listening")
			time.Sleep(time.Minute)
		}
	case "glrs":
		policy := confine.Policy{Write: args[:1], Protect: []string{args[0] + "/.agents/"}}
		_, err = shell.Run(context.Background(), shell.Command{Script: args[1], Dir: args[0], Box: new(confine.Box), Policy: policy})
	default:
		goleak.VerifyTestMain(m)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// TestAsOrdinaryUser has root run all the tests again under an unused id.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	const id = 54321
	dir, err := os.MkdirTemp("", "ordinary")
	must(t, err)
	defer os.RemoveAll(dir)
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(dir+"/test", binary, 0o755))
	if err := os.Chown(dir, id, id); err != nil {
		t.Skip("root cannot become another user here:", err)
	}
	cmd := exec.Command(dir+"/test", "-test.timeout=80s", "-test.v")
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	must(t, err)
}

// A stage is a home folder with a project in it, and a box.
type stage struct {
	*testing.T
	box                     *confine.Box
	tier                    confine.Tier
	policy                  confine.Policy
	top, home, project, tmp string
}

// eachTier runs test on both tiers that confine, with this kernel's Landlock
// and with that of Linux 6.2.
func eachTier(t *testing.T, test func(s *stage)) {
	for _, tier := range []confine.Tier{confine.Full, confine.Landlock} {
		t.Run(string(tier), func(t *testing.T) { test(newStage(t, tier)) })
		t.Run(string(tier)+"-old", func(t *testing.T) {
			s := newStage(t, tier)
			s.box.HoldLandlockTo(keeper.LandlockTruncates)
			test(s)
		})
	}
}

func newStage(t *testing.T, tier confine.Tier) *stage {
	top, err := os.MkdirTemp("", "stage") // Short enough for a socket's name.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(top) })
	top, err = filepath.EvalSymlinks(top)
	must(t, err)
	s := &stage{T: t, box: new(confine.Box), tier: tier, top: top, home: top + "/home", project: top + "/home/project", tmp: top + "/tmp"}
	for _, name := range []string{".ssh/id", ".netrc", "notes", "project/.git/config", "project/.git/hooks/pre-push", "project/.glrs/config.json", "../tmp/file"} {
		s.write(name, "was "+name)
	}
	s.policy = confine.Policy{
		Write: []string{s.project, s.tmp}, ReadOnly: []string{s.home},
		Hide: []string{s.home + "/.ssh", s.home + "/.netrc", s.home + "/.aws"},
	}
	for _, name := range []string{".git/config", ".git/commondir", ".git/hooks/", ".glrs/", ".agents/"} {
		s.policy.Protect = append(s.policy.Protect, s.project+"/"+name)
	}
	self, err := os.Executable()
	must(t, err)
	t.Setenv("SELF", self)
	t.Setenv("HOME", s.home)
	t.Setenv("LC_ALL", "C")
	t.Setenv("GLRS_CONFINEMENT", string(tier))
	t.Cleanup(s.box.Close)
	if got, why := s.box.Tier(); got != tier {
		t.Skipf("this machine lacks the tier %s: %s", tier, why)
	}
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write and read take a path from the home folder.
func (s *stage) write(name, text string) {
	path := filepath.Join(s.home, name)
	must(s, os.MkdirAll(filepath.Dir(path), 0o755))
	must(s, os.WriteFile(path, []byte(text), 0o644))
}

func (s *stage) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.home, name))
	return string(text)
}

func (s *stage) intact(names ...string) {
	s.Helper()
	for _, name := range names {
		if got := s.read(name); got != "was "+name {
			s.Errorf("%s holds %q", name, got)
		}
	}
}

func (s *stage) absent(names ...string) {
	s.Helper()
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(s.home, name)); err == nil {
			s.Errorf("%s exists", name)
		}
	}
}

func (s *stage) command(script string) shell.Command {
	return shell.Command{Script: script, Dir: s.project, Box: s.box, Policy: s.policy}
}

func (s *stage) run(script string) shell.Result {
	s.Helper()
	result, err := shell.Run(s.Context(), s.command(script))
	must(s, err)
	return result
}

func (s *stage) works(script string) string {
	s.Helper()
	result := s.run(script)
	if result.Code != 0 {
		s.Errorf("%s: exit %d: %s%s", script, result.Code, result.Stdout.Head, result.Stderr.Head)
	}
	return strings.TrimSpace(result.Stdout.Head)
}

func (s *stage) fails(scripts ...string) {
	s.Helper()
	for _, script := range scripts {
		if result := s.run(script); result.Code == 0 || result.Code == 127 {
			s.Errorf("%s: exit %d: %s%s", script, result.Code, result.Stdout.Head, result.Stderr.Head)
		}
	}
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
