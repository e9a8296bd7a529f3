//go:build linux

package confine_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"glrs/core/shell"
	"glrs/core/shell/confine"
	"glrs/core/shell/confine/keeper"
)

func TestOrdinaryWork(t *testing.T) {
	eachTier(t, func(s *stage) {
		s.works(`mkdir -p a/b && echo 'echo ran' > a/b/x && mv a/b/x x && chmod +x x && ./x && ln x a/y && ln -s x z && rm -r a z`)
		s.works(`echo x > ../../tmp/new && echo x > "$(mktemp)" && echo x > .git/index && cat ~/notes .git/config`)
		s.works(`echo x > /dev/null && echo x > /dev/stderr && head -c1 /dev/urandom && cat <(echo x) <<< x`)
		if got, want := s.works(`id -u; pwd; ls /proc/self/fd | xargs`), fmt.Sprintf("%d\n%s\n0 1 2 3", os.Geteuid(), s.project); got != want {
			s.Errorf("got %q, want %q", got, want)
		}
		c := s.command(`cat; echo "$1" >&2; exit 7`)
		c.Stdin, c.Args = strings.Repeat("in", 100_000), []string{"arg"}
		if r, err := shell.Run(s.Context(), c); err != nil || r.Stdout.Head != c.Stdin || r.Stderr.Head != "arg\n" || r.Code != 7 || r.Confined.Tier != s.tier {
			s.Errorf("%v: exit %d, stderr %q", err, r.Code, r.Stderr.Head)
		}
		var all sync.WaitGroup
		for n := range 8 {
			all.Go(func() {
				if r, err := shell.Run(s.Context(), s.command(fmt.Sprint("exit ", n))); err != nil || r.Code != n {
					s.Errorf("command %d: exit %d, %v", n, r.Code, err)
				}
			})
		}
		all.Wait()
	})
}

func TestFilesOutside(t *testing.T) {
	check := func(s *stage) {
		s.fails(`echo x > ~/notes`, `echo x > ~/new`, `rm ~/notes`, `mv ~/notes .`, `truncate -s0 ~/notes`, `mkdir ~/.aws`,
			`ln -s ~/notes soft && echo x > soft`, `ln ~/notes hard`, `mv ~ ~/../moved`, `mv ~/project ~/other`,
			`cat ~/.ssh/id`, `cat ~/.netrc`, `ln -s ~/.ssh/id key && cat key`, `ln ~/.netrc copy`, `mknod device c 1 3`)
		if s.tier == confine.Full {
			s.fails(`chmod 600 ~/notes`, `touch ~/notes`)
		}
		s.intact("notes", ".netrc", ".ssh/id")
		s.write(".aws/credentials", "made later")
		s.write("later", "made later")
		s.fails(`cat ~/.aws/credentials`)
		s.works(`cat ~/later; echo x > file; echo x > "$(mktemp)"`)
	}
	eachTier(t, check)
	t.Run("home in temp", func(t *testing.T) {
		eachTier(t, func(s *stage) {
			s.policy.Write = append(s.policy.Write, s.top)
			check(s)
		})
	})
}

func TestHiddenAndWritableNest(t *testing.T) {
	eachTier(t, func(s *stage) {
		s.write("project/app/.env", "was project/app/.env")
		s.policy.Hide = []string{s.home, s.project + "/app/.env"}
		s.fails(`cat ~/notes`, `cat app/.env`, `echo x > app/.env`, `mv app/.env app/shown`, `ln app/.env app/shown`, `mv app other`)
		s.works(`echo x > .git/index`)
		s.intact("project/app/.env")
	})
}

func TestLinkCannotRedirectWriting(t *testing.T) {
	eachTier(t, func(s *stage) {
		s.policy.ReadOnly = nil
		s.works(`true`)
		must(s, os.RemoveAll(s.tmp))
		must(s, os.Symlink(s.home, s.tmp))
		s.fails(`echo x > ~/notes`)
	})
}

func TestProtectedPaths(t *testing.T) {
	eachTier(t, func(s *stage) {
		for _, script := range []string{
			`echo x >> .git/config`, `echo x > new && mv new .git/config`, `rm .git/config`, `chmod +x .git/hooks/pre-push`,
			`echo x > .git/hooks/pre-commit`, `mv .git/hooks .git/gone`, `echo x > .glrs/config.json`, `rm -r .glrs`,
			`mkdir -p .agents/extensions && echo x > .agents/extensions/x.ts`, `mv .git .moved`, `echo .. > .git/commondir`,
		} {
			r := s.run(script)
			prevented := s.tier == confine.Full && !strings.Contains(script, "commondir")
			if prevented != (r.Code != 0) || prevented == (len(r.Confined.Undone) > 0) || len(r.Confined.Stuck) > 0 {
				s.Errorf("%s: exit %d, %+v", script, r.Code, r.Confined)
			}
			s.intact("project/.git/config", "project/.git/hooks/pre-push", "project/.glrs/config.json")
			s.absent("project/.git/hooks/pre-commit", "project/.agents/extensions", "project/.git/commondir")
		}
		if got := s.read("project/.git/commondir" + confine.Suffix); got != "..\n" {
			s.Errorf("what was set aside holds %q", got)
		}

		// The user's git replaces its config by renaming, which takes a mount away.
		s.write("project/.git/config.lock", "was project/.git/config")
		must(s, os.Rename(s.project+"/.git/config.lock", s.project+"/.git/config"))
		s.run(`echo x >> .git/config`)
		s.intact("project/.git/config")
		s.write("project/.agents/later", "")
		s.works(`rm -rf "$TMPDIR"; cat .agents/later`)
		s.works(`mktemp`)
		must(s, os.Remove(s.project+"/.agents/later"))
		s.box.Close()
		if s.tier == confine.Full {
			s.absent("project/.agents")
		}
	})
}

func TestProtectedLink(t *testing.T) {
	eachTier(t, func(s *stage) {
		s.write("project/shared/x.ts", "was project/.agents/x.ts")
		must(s, os.Symlink("shared", s.project+"/.agents"))
		for _, script := range []string{`echo x > shared/x.ts`, `ln -sfn .git .agents`, `mv shared other`} {
			s.run(script)
			s.intact("project/.agents/x.ts")
		}
	})
}

func TestUndoingFollowsNoLink(t *testing.T) {
	s := newStage(t, confine.Landlock)
	s.write("elsewhere/config", "was elsewhere/config")
	if r := s.run(`mv .git .moved && ln -s ~/elsewhere .git`); !slices.Contains(r.Confined.Stuck, s.project+"/.git/config") {
		t.Errorf("%+v", r.Confined)
	}
	s.intact("elsewhere/config")
	s.absent("elsewhere/hooks")
}

func TestReservedFolderOutlivesOneConversation(t *testing.T) {
	first := newStage(t, confine.Full)
	second := *first
	second.box = new(confine.Box)
	first.works(`true`)
	second.works(`true`)
	first.box.Close()
	_, err := os.Stat(first.project + "/.agents")
	must(t, err)
	second.box.Close()
	first.absent("project/.agents")
}

func TestPrivilegesAreGone(t *testing.T) {
	eachTier(t, func(s *stage) {
		var capabilities uint64
		_, err := fmt.Sscanf(s.works(`grep CapPrm /proc/self/status`), "CapPrm: %x", &capabilities)
		const overFilesAndPorts = 0x40b
		if err != nil || capabilities&^overFilesAndPorts != 0 {
			s.Errorf("capabilities %x, %v", capabilities, err)
		}
		s.run(`umount ~/.ssh; umount .glrs; unshare -Urm umount ~/.ssh`)
		s.fails(`cat ~/.ssh/id`, `mount -t tmpfs none .glrs`, `cat /proc/$PPID/environ`, `cat /proc/$PPID/task/*/maps 2>/dev/null | grep .`)
	})
}

func TestSocketsOutside(t *testing.T) {
	eachTier(t, func(s *stage) {
		for _, at := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", s.tmp + "/agent"}, {"unix", s.home + "/agent"}, {"unix", "@" + s.top}} {
			listener, err := net.Listen(at[0], at[1])
			must(s, err)
			defer listener.Close()
			c := s.command(fmt.Sprintf(`ROLE=dial "$SELF" %s %s`, at[0], listener.Addr()))
			s.fails(c.Script)
			c.Box = nil
			if r, err := shell.Run(s.Context(), c); err != nil || r.Code != 0 {
				s.Errorf("even unconfined, %s fails: %v %s", c.Script, err, r.Stdout.Head)
			}
		}
	})
}

func TestServerForTheNextCommand(t *testing.T) {
	eachTier(t, func(s *stage) {
		const serve = `rm -f log; ROLE=serve "$SELF" %s > log 2>&1 & echo $! > pid; until [ -s log ]; do sleep 0.01; done; grep listening log`
		if s.tier != confine.Full {
			s.fails(fmt.Sprintf(serve, "tcp 127.0.0.1:0"))
			if r := s.run(`setsid sleep 60 & echo $! > pid`); !r.Confined.Swept {
				s.Error("nothing was swept")
			}
			s.fails(`test -e /proc/$(cat pid)`)
			return
		}
		addresses := []string{"tcp 127.0.0.1:8080"}
		if s.box.LandlockVersion() >= keeper.LandlockSockets {
			addresses = append(addresses, `unix "$TMPDIR/socket"`)
		}
		for i, address := range addresses {
			s.works(fmt.Sprintf(serve, address))
			s.write(fmt.Sprint("changes-the-rules-", i), "")
			s.works(`ROLE=dial "$SELF" ` + address + ` && kill $(cat pid)`)
		}
	})
}

func TestProcessesOutside(t *testing.T) {
	eachTier(t, func(s *stage) {
		outside := exec.Command("sleep", "60")
		must(s, outside.Start())
		defer func() { _, _ = outside.Process.Kill(), outside.Wait() }()
		pid := outside.Process.Pid
		s.fails(fmt.Sprintf(`cat /proc/%d/environ`, pid), fmt.Sprintf(`cat /proc/%d/root$HOME/.netrc`, pid))
		if s.tier == confine.Full || s.box.LandlockVersion() >= keeper.LandlockSignals {
			s.fails(fmt.Sprintf(`kill -0 %d`, pid))
		}
	})
}

func TestStopping(t *testing.T) {
	eachTier(t, func(s *stage) {
		ctx, cancel := context.WithCancel(s.Context())
		defer cancel()
		c := s.command(`sleep 60 & echo $! > pid; echo started; wait`)
		c.OnOutput = func(string) { cancel() }
		if r, err := shell.Run(ctx, c); err != nil || !r.Interrupted || r.Code != 128+int(syscall.SIGTERM) {
			s.Errorf("%v %+v", err, r)
		}
		eventually(s.T, "the child has ended", func() bool { return s.run(`test -e /proc/$(cat pid)`).Code != 0 })

		for want, change := range map[string]func(*shell.Command){
			"no such directory": func(c *shell.Command) { c.Dir += "/gone" },
			"too long":          func(c *shell.Command) { c.Script = strings.Repeat(" ", 4<<20) },
			"2000 paths":        func(c *shell.Command) { c.Policy.Hide = make([]string, 2001) },
			"NUL":               func(c *shell.Command) { c.Script = "echo \x00" },
		} {
			c := s.command(`true`)
			change(&c)
			if _, err := shell.Run(s.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
				s.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestCommandsDieWithGlrs(t *testing.T) {
	for _, tier := range []confine.Tier{confine.Full, confine.Landlock} {
		t.Run(string(tier), func(t *testing.T) {
			s := newStage(t, tier)
			must(t, syscall.Mkfifo(s.project+"/held", 0o600))
			glrs := exec.Command(os.Getenv("SELF"), s.project, `setsid sleep 60 > held & sleep 60`)
			glrs.Env = append(os.Environ(), "ROLE=glrs", "TMPDIR="+s.tmp)
			must(t, glrs.Start())
			held, err := os.Open(s.project + "/held")
			must(t, err)
			defer held.Close()
			_, _ = glrs.Process.Kill(), glrs.Wait()
			must(t, held.SetReadDeadline(time.Now().Add(30*time.Second)))
			if _, err := held.Read(make([]byte, 1)); os.IsTimeout(err) {
				t.Error("the command lives on")
			}
			eventually(t, "the keeper has cleared up", func() bool {
				left, _ := os.ReadDir(s.tmp)
				return len(left) == 1
			})
			s.absent("project/.agents")
		})
	}
}

func TestSecretsStayOutOfTheEnvironment(t *testing.T) {
	secret := []string{
		"OPENAI_API_KEY=x", "GH_TOKEN=x", "AWS_SECRET_ACCESS_KEY=x", "PGPASSWORD=x", "npm_config__authToken=x", "SSH_AUTH_SOCK=x",
		"DATABASE_URL=postgres://me:word@db/app", "MINE=sk-0123456789abcdef", "https_proxy=http://proxy", "KEY_2=x", "DB_PASS=x",
	}
	plain := []string{
		"GIT_AUTHOR_NAME=A", "GOPROXY=off", "KEYMAP=us", "TOKENIZERS_PARALLELISM=1", "API_URL=http://localhost:80/@me",
		"GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_1=glrs.withheld",
	}
	for _, pair := range slices.Concat(secret, plain, []string{"GIT_CONFIG_VALUE_1=Authorization: Basic x"}) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	for _, tier := range []confine.Tier{confine.Full, confine.Landlock, confine.None} {
		t.Run(string(tier), func(t *testing.T) {
			got := strings.Split(newStage(t, tier).works(`env`), "\n")
			for _, pair := range slices.Concat(secret, plain) {
				if slices.Contains(got, pair) != slices.Contains(plain, pair) {
					t.Errorf("%s: passed on is %t", pair, slices.Contains(got, pair))
				}
			}
		})
	}
}
