//go:build unix

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const repository = "../.."

// A manualPage is a Markdown file, taken apart.
type manualPage struct {
	path                  string // from the top of the repository
	samples               []sample
	spans, links, anchors []string
}

func readManual(t *testing.T) (pages []manualPage) {
	paths, _ := fs.Glob(os.DirFS(repository), "docs/*.md")
	paths = append(paths, "README.md", "CHANGELOG.md", "builtin-extensions/extensions/skills/write-extension/SKILL.md")
	for _, path := range paths {
		source, err := os.ReadFile(filepath.Join(repository, path))
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(path, source))
	}
	return pages
}

func parsePage(path string, source []byte) manualPage {
	p := manualPage{path: path}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			p.samples = append(p.samples, sample{path, string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			var span []byte
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				span = append(span, part.(*ast.Text).Value(source)...)
			}
			p.spans = append(p.spans, string(span))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			title := punctuation.ReplaceAllString(string(node.Lines().Value(source)), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

// TestManualLinks follows every relative link, and fails for a page that the README does not list.
func TestManualLinks(t *testing.T) {
	pages := map[string]manualPage{}
	for _, p := range readManual(t) {
		pages[p.path] = p
	}
	for _, p := range pages {
		if strings.HasPrefix(p.path, "docs/") && !slices.Contains(pages["README.md"].links, p.path) {
			t.Errorf("README.md does not list %s", p.path)
		}
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, link)
			} else if anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, and %s has no such heading", p.path, link, target)
			}
		}
	}
}

// notOurs look like commands or flags of glrs. They are folders, placeholders, or what a sample adds.
const notOurs = "/tmp /usr /opt /command /hello /fix /skill: /skill:release-notes authors"

var (
	slashCommand = regexp.MustCompile(`^/[a-z][a-z:-]*$`)
	flagName     = regexp.MustCompile(`(?:^|[\s\[])(--[a-z][a-z-]*|-[a-z]\b)`)
)

// TestManualNames fails unless the manual and the program's help name the same
// slash commands, subcommands and flags.
func TestManualNames(t *testing.T) {
	t.Parallel()
	helps := map[string]string{}
	readHelp(t, "", helps)
	slashHelp := bareRun(t, "/help\n", "--model", "ollama/any")
	slashes := captures(regexp.MustCompile(`(?m)^  (/\S+)`), slashHelp)
	// /help does not give the flag of /debug-dump.
	flags := append(captures(flagName, strings.Join(slices.Collect(maps.Values(helps)), "\n")), "--unsafe-no-redact")

	named := map[string]bool{}
	for _, p := range readManual(t) {
		check := func(name string, exists bool) {
			named[name] = true
			if !exists && !slices.Contains(strings.Fields(notOurs), strings.TrimPrefix(name, "glrs ")) {
				t.Errorf("%s names %s, which does not exist", p.path, name)
			}
		}
		for _, span := range append(p.spans, p.glrsCommands()...) {
			for _, flag := range captures(flagName, span) {
				named[flag] = true
			}
			first, rest, _ := strings.Cut(span, " ")
			switch {
			case slashCommand.MatchString(first):
				check(first, slices.Contains(slashes, first))
				fallthrough
			case strings.HasPrefix(first, "-"):
				for _, flag := range captures(flagName, span) {
					check(flag, slices.Contains(flags, flag))
				}
			case first == "glrs":
				rest = regexp.MustCompile(`"[^"]*"`).ReplaceAllString(rest, `""`)
				path := ""
				for _, word := range strings.Fields(regexp.MustCompile(`^([a-z][a-z-]*( |$))*`).FindString(rest)) {
					_, exists := helps[path+" "+word]
					// Without a list of subcommands, the help may still give the word in a line of usage.
					if !exists && !strings.Contains(helps[path], "Available Commands:") {
						break
					}
					path += " " + word
					check("glrs"+path, exists)
				}
				for _, flag := range captures(flagName, rest) {
					check(flag, slices.Contains(captures(flagName, helps[path]+helps[""]), flag))
				}
			}
		}
	}

	all := slices.DeleteFunc(slices.Concat(slashes, flags), func(name string) bool { return strings.HasPrefix(name, "/skill:") })
	for path := range helps {
		all = append(all, "glrs"+path)
	}
	slices.Sort(all)
	for _, name := range slices.Compact(all) {
		if !named[name] && name != "glrs" {
			t.Errorf("the manual does not name %s", name)
		}
	}
}

// readHelp adds the help of a subcommand, such as " ext", and of those below it.
func readHelp(t *testing.T, path string, helps map[string]string) {
	helps[path] = bareRun(t, "", append(strings.Fields(path), "--help")...)
	if path != "" && isSession(path[1:]) { // their help is that of glrs itself
		helps[path] = ""
	}
	_, list, _ := strings.Cut(helps[path], "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, name := range captures(regexp.MustCompile(`(?m)^  (\S+)`), list) {
		readHelp(t, path+" "+name, helps)
	}
}

// bareRun gives the output of glrs in an empty home, which the runs of one test share.
func bareRun(t *testing.T, stdin string, args ...string) string {
	cmd := exec.Command("glrs", args...)
	cmd.Dir = filepath.Dir(t.TempDir())
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "GLRS_OFFLINE=1"}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("glrs %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func captures(pattern *regexp.Regexp, in string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(in, -1) {
		found = append(found, match[1])
	}
	return found
}

// glrsCommands are the calls of glrs in the page's shell samples.
func (p manualPage) glrsCommands() (commands []string) {
	for _, s := range p.samples {
		if s.language == "sh" {
			commands = append(commands, captures(regexp.MustCompile(`(?m)(?:^|[|(&] ?)(glrs [^|)#\n]*)`), s.code)...)
		}
	}
	return commands
}
