//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/syntax"
)

// A sample is a fenced block of the manual.
type sample struct{ page, language, code string }

// notRun gives, by a piece of its text, each sample or shell command that is only parsed, and why.
var notRun = map[string]string{
	"go install ./cmd/glrs": "it builds glrs again; TestInstall runs it",
	"go test ./...":         "it is this very run",
	"goreleaser release":    "it needs GoReleaser",
	"llama-server -m":       "it needs llama.cpp and a model",
	"ollama create":         "it needs Ollama and a model",
	"GLRS_TEST_LLAMA=":      "it needs that llama-server",
	"GLRS_TEST_OLLAMA=":     "it needs that Ollama",
	`"agent_servers"`:       "it is Zed's config; the ACP tests run its command",
	"new HttpAgent":         "it needs a package from npm; TestAGUIWithTheOfficialClient makes the same calls",
	"interruptId":           "as for new HttpAgent",
	"surface → input":       "it is a diagram",
}

// TestManualSamples runs the scripts in testdata/manual, and fails for a sample that none of them uses.
// They are set up as those of [TestScript]. These commands find a sample by a piece of its text, in
// quotes, and replace in it each OLD, such as an address, with its NEW:
//
//	shell 'TEXT' [OLD NEW]...        runs it in bash, where every command must succeed
//	extension 'TEXT' NAME            saves it as the user's extension, which must load
//	config 'TEXT'                    has glrs read it as the user's config, with no warning
//	sample 'TEXT' FILE [OLD NEW]...  saves it
func TestManualSamples(t *testing.T) {
	var samples []sample
	for _, p := range readManual(t) {
		samples = append(samples, p.samples...)
	}
	requireUse(t, samples)

	params := scriptParams()
	params.Dir = "testdata/manual"
	for name, use := range map[string]func(ts *testscript.TestScript, s sample, args []string){
		"shell": runShell, "extension": loadExtension, "config": readConfig, "sample": saveSample,
	} {
		params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			found := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !strings.Contains(s.code, args[0]) })
			if len(found) != 1 {
				ts.Fatalf("%d samples hold that text", len(found))
			}
			use(ts, found[0], args[1:])
		}
	}
	testscript.Run(t, params)
}

func requireUse(t *testing.T, samples []sample) {
	scripts, _ := filepath.Glob("testdata/manual/*.txtar")
	var used []string
	for _, path := range scripts {
		script, _ := os.ReadFile(path)
		used = append(used, captures(regexp.MustCompile(`(?m)^(?:\[\S+\] )?(?:shell|extension|config|sample) '([^']+)'`), string(script))...)
	}
	for _, s := range samples {
		code, err := s.runnable()
		if err != nil {
			t.Errorf("%s: %v, in:\n%s", s.page, err, s.code)
		} else if code != "" && !slices.ContainsFunc(used, func(piece string) bool { return strings.Contains(s.code, piece) }) {
			t.Errorf("%s: no script in testdata/manual runs:\n%s", s.page, code)
		}
	}
	for piece := range notRun {
		if !slices.ContainsFunc(samples, func(s sample) bool { return strings.Contains(s.code, piece) }) {
			t.Errorf("notRun has %q, which no sample holds", piece)
		}
	}
}

// runnable parses the sample, and returns it without what [notRun] lists.
func (s sample) runnable() (string, error) {
	parts := []string{s.code}
	switch s.language {
	case "sh":
		file, err := syntax.NewParser().Parse(strings.NewReader(s.code), "")
		if err != nil {
			return "", err
		}
		parts = nil
		for _, command := range file.Stmts {
			parts = append(parts, s.code[command.Pos().Offset():command.End().Offset()])
		}
	case "ts":
		if faults := api.Transform(s.code, api.TransformOptions{Loader: api.LoaderTS}).Errors; len(faults) > 0 {
			return "", errors.New(faults[0].Text)
		}
	case "json":
		if err := json.Unmarshal([]byte(s.code), new(any)); err != nil {
			return "", err
		}
	case "markdown", "text":
	default:
		return "", fmt.Errorf("there is no rule for the language %q", s.language)
	}
	for piece := range notRun {
		parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(part, piece) })
	}
	return strings.Join(parts, "\n"), nil
}

func runShell(ts *testscript.TestScript, s sample, swaps []string) {
	code, _ := s.runnable()
	ts.Check(ts.Exec("bash", "-euo", "pipefail", "-c", strings.NewReplacer(swaps...).Replace(code)))
}

func saveSample(ts *testscript.TestScript, s sample, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(strings.NewReplacer(args[1:]...).Replace(s.code)), 0o644))
}

func loadExtension(ts *testscript.TestScript, s sample, args []string) {
	saveSample(ts, s, []string{filepath.Join(ts.Getenv("EXT"), args[0]+".ts")})
	ts.Check(ts.Exec("glrs", "ext", "check", args[0]))
}

func readConfig(ts *testscript.TestScript, s sample, _ []string) {
	home := filepath.Join(ts.Getenv("WORK"), "sample-config")
	saveSample(ts, s, []string{filepath.Join(home, "config.json")})
	// A subcommand loads every extension, and so has each key checked, but starts no server.
	ts.Check(ts.Exec("env", "GLRS_CONFIG_HOME="+home, "glrs", "history", "list"))
	if warnings := ts.ReadFile("stderr"); warnings != "" {
		ts.Fatalf("glrs warns: %s", warnings)
	}
}
