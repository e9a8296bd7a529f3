package script

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// outline gives each command as "assigns words redirects @dirs", with ? after an unknown word.
func outline(s Script, root string) string {
	word := func(w Word) string {
		if w.Unknown {
			return w.Text + "?"
		}
		return w.Text + strings.Join(append([]string{""}, w.Matches...), "=")
	}
	var lines []string
	for _, c := range s.Commands {
		parts := slices.Clone(c.Assigns)
		for _, w := range c.Words {
			parts = append(parts, word(w))
		}
		for _, r := range c.Redirects {
			parts = append(parts, r.Kind+":"+word(r.Word))
		}
		if !slices.Equal(c.Dirs, []string{root}) {
			parts = append(parts, "@"+strings.ReplaceAll(strings.Join(c.Dirs, ","), root, "."))
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return strings.Join(lines, " / ")
}

func TestParse(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(root+"/sub", 0o755), os.WriteFile(root+"/sub/a.go", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"a && b | c; d &\ne # f":                    "a / b / c / d / e",
		`r''m "a b" \$x "\n\"" $'\x41'`:             `rm a b $x \n" A`,
		`a ~ ~/x '~' ~"y" $HOME "${HOME}"`:          "a /h /h/x ~ ~y? /h /h",
		"a $x $(b `c`) <(d)":                        "c / b `c`? / d / a $x? $(b `c`)? <(d)?",
		"a if=~/x --of=~/x b=c:~ d==~":              "a if=/h/x --of=~/x b=c:~? d==~",
		"V=$(a) b":                                  "a / V=$(a) b",
		"a {b,c}d ~/{e,f} '{g,h}'":                  "a bd cd /h/e /h/f {g,h}",
		"a 2>&1 >&- >b >>c <d &>e >&f":              "a write:b write:c read:d write:e write:f",
		"{ a; } >b":                                 "write:b / a",
		"a <<E\n$(b)\nE":                            "b / a text:$(b)\n?",
		"a <<E; b <<F & c\n$(d)\nE\n$(e)\nF":        "d / a text:$(d)\n? / e / b text:$(e)\n? / c",
		"a <<'E'\n$(b)\nE":                          "a text:$(b)\n",
		"a <<-E\n\tb \\\n\tc\n\tE\nd <<E <<F\nE\nF": "a text:\tb \tc\n\t / d text: text:",
		"a \"$(b <<'E'\nc (d)\nE\n)\"":              "b text:c (d)\n / a $(b <<'E'\nc (d)\nE\n)?",
		"a ${x:=$(b)} $((1))":                       "${x:=$(b)}? / b / $((1))? / a ${x:=$(b)}? $((1))?",
		"a {fd}>b":                                  "{fd}? / a write:b",
		"for x in 1; do a; done":                    "for x in 1; do a; done? / a",
		"a */*.go '*' *.none":                       "a */*.go=sub/a.go * *.none",
		"cd sub && a *; cd ..; b":                   "cd sub / a *=a.go @./sub / cd .. @./sub / b",
		"cd none; a":                                "cd none / a @./none,.",
		"a && cd sub; b":                            "a / cd sub / b @./sub,.",
		"(cd sub); cd sub | a; b":                   "cd sub / cd sub / a / b",
		"cd $x; a *":                                "cd $x? / a *? @",
		"while a; do cd sub; done; b":               "a @ / cd sub @ / b @",
		"if a; then cd sub; else b; fi; c":          "a / cd sub / b / c @./sub,.",
	} {
		parsed, err := Parse(text, root, "/h")
		if got := outline(parsed, root); err != nil || parsed.Problem != "" || got != want {
			t.Errorf("%q gives %q, want %q (%v %s)", text, got, want, err, parsed.Problem)
		}
	}
}

func TestProblemsKeepEarlierCommands(t *testing.T) {
	for _, text := range []string{"a\n)", "a\nb 'c", "a \r# b; c", "a \x00", "a; b `c '`;d;`'`", "a; b $(c <<E\nE)\nd\nE\n)", "a >&'$(b)'",
		"a <<E\n${x}E\nb '\nE\nc #'", "a; b <<E\n$(c '\nE\nd\n')\nE",
		"a <<E\n\\\nE\nb\nE", "a \\\\\\\nb", `a \`, "a \"$\\\n(b)\"",
		"a; x=(b)#; c", "a; declare x=(b)#; c", "a; x['$(b)']=1", "a; x=(['$(b)']=1)", "a | time -v b",
		"a >&-b", "a <& -b"} {
		parsed, err := Parse(text, "/", "/h")
		if err != nil || parsed.Problem == "" || parsed.Commands[0].Words[0].Text != "a" {
			t.Errorf("%q gives %+v, %v", text, parsed, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("a", maxBytes+1), strings.Repeat("a;", maxWords+1), strings.Repeat("a=1 ", maxWords+1),
		"a {1..999999999}", "a " + strings.Repeat("{b,c}", 40),
		strings.Repeat("a $(", 900) + strings.Repeat("b", 200_000) + strings.Repeat(")", 900),
		"a " + strings.Repeat("b", 200_000) + "{1..999}",
	} {
		if _, err := Parse(text, "/", "/h"); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.20q… gives %v", text, err)
		}
	}
	if parsed, err := Parse(strings.Repeat("(", 100_000), "/", "/h"); err == nil && parsed.Problem == "" {
		t.Error("endless nesting was accepted")
	}
}

// Bash must run no command that Parse missed, and give each the same words.
// The pieces name no real program and no path outside the test's folder, so
// all that bash can do is report a command, or make a file in an empty folder.
func TestAgreesWithBash(t *testing.T) {
	pieces := []string{
		"p1", "p2", "p3", " p4 ", " ", " ", ";", "\n", "&&", "||", "|", "'", `"`, `\`, "\\\n", "#", "`", "$(", ")", "(",
		"$'", "$", "{", "}", ",", "<<E\n", "<<'E'\n", "\nE\n", "<<<", "!", "=", "\t", "2>&1", "''", "<<-E\n", "E",
		"<<E;", "<<E ", "<<E&", "\n$(p5)\nE\n", "$(p6)", "`p7`", "&", "|&", ">", "<", "<(", "{ ", "; }", "${x}", "${x:-",
		"if p1; then ", "; fi", "time ", "! ", "x=", "x=(", "x[", "]", "]=", `$"`, "$[", "((", "))", "[[ ", " ]]", "x=(p1)", "'$(p8)'",
		"for x in p1; do ", "; done", "case p1 in ", "p1) ", ";; esac", "declare ", "export ", "let ", "$((", "${x:", "${x[",
		"${!", "${x#", "@(", "x+=", ">(", "<>", ">|", "&>", "{x}>", "=~ ", "-v ", ">&", "<&", "-", "1", "\\`", `\"`,
	}
	const prelude = `FUNCNEST=2; command_not_found_handle() { local all="$*"; printf '%s\0' "${all//$'\n'/N}" >&9; }; exec 9>&1 >&2; eval -- "$1"`
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Fatal(err)
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for compared := 0; compared < 1000; {
		var text strings.Builder
		for range 2 + random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		parsed, err := Parse(text.String(), dir, dir)
		var commands []string
		for _, c := range parsed.Commands {
			var words []string
			for _, w := range c.Words {
				if words = append(words, w.Text); w.Unknown || w.Matches != nil {
					err = errors.ErrUnsupported
				}
			}
			commands = append(commands, strings.ReplaceAll(strings.Join(words, " "), "\n", "N"))
		}
		if err != nil || parsed.Problem != "" {
			continue
		}
		compared++
		cmd := exec.Command(bash, "-c", prelude, "bash", text.String())
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + filepath.Join(dir, "none")}
		ran, _ := cmd.Output()
		for command := range strings.SplitSeq(strings.TrimSuffix(string(ran), "\x00"), "\x00") {
			if command != "" && !slices.Contains(commands, command) {
				t.Errorf("in %q bash ran %q, and Parse saw %q", text.String(), command, commands)
			}
		}
	}
}
