package files

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"glrs/internal/stopwatch"
)

// maxIgnoreBytes is the size of the largest ignore file that is read.
const maxIgnoreBytes = 16 << 20

// ignores holds the rules of one ignore file, and leads to those that it overrides.
type ignores struct {
	// dir is the folder that the rules are relative to, ending in a slash.
	dir   string
	rules []rule
	outer *ignores
	// unread names the file if it is too large to take the rules from.
	unread string
}

type rule struct {
	pattern
	negated, dirOnly bool
}

// match reports whether git ignores the absolute path, given that it does not
// ignore its folder.
func (ig *ignores) match(path, name string, isDir bool) bool {
	for ; ig != nil; ig = ig.outer {
		relative := path[len(ig.dir):]
		for i := len(ig.rules) - 1; i >= 0; i-- {
			if rule := &ig.rules[i]; (isDir || !rule.dirOnly) && rule.match(relative, name) {
				return !rule.negated
			}
		}
	}
	return false
}

// check fails if some rules are not known. To go on without them would show what they hide.
func (ig *ignores) check() error {
	for ; ig != nil; ig = ig.outer {
		if ig.unread != "" {
			return fmt.Errorf("%s is over %d MiB, too large to tell what it ignores", ig.unread, maxIgnoreBytes>>20)
		}
	}
	return nil
}

// with adds the rules of file, if there is one, which apply to dir.
func (ig *ignores) with(dir, file string) *ignores {
	content, tooLarge := readSmall(file)
	if tooLarge {
		return &ignores{dir: dir, unread: file, outer: ig}
	}
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		if rule, ok := parseRule(strings.TrimRight(line, "\r\n")); ok {
			rules = append(rules, rule)
		}
	}
	if rules == nil {
		return ig
	}
	return &ignores{dir: dir, rules: rules, outer: ig}
}

// readSmall returns the content of a file of settings, or "" if there is none to read.
func readSmall(file string) (content string, tooLarge bool) {
	if info, err := statRegular(file); err != nil || info.Size() > maxIgnoreBytes {
		return "", err == nil
	}
	data, _ := os.ReadFile(file)
	return string(data), false
}

// gitSyntax spells in doublestar's syntax what git writes differently.
var gitSyntax = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z",
		"[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "a-fA-F0-9", "[:space:]", " \t\r", "[:blank:]", " \t")
})

// parseRule reads one line of an ignore file.
func parseRule(line string) (r rule, ok bool) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	if strings.HasPrefix(line, "#") {
		return r, false
	}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	if strings.HasSuffix(line, "/**") {
		line += "/*" // To git, that is what a folder holds, but not the folder.
	}
	r.pattern = newPattern(gitSyntax().Replace(line))
	return r, line != "" && checkGlob(r.glob) == nil
}

// repositoryIgnores returns the rules that hold in the repository whose top
// folder is dir, before those of any .gitignore.
func repositoryIgnores(dir string) *ignores {
	gitDir := dir + ".git"
	pointer, _ := readSmall(gitDir)
	if link, ok := strings.CutPrefix(pointer, "gitdir: "); ok {
		gitDir = Root(dir).Abs(strings.TrimSpace(link))
		common, _ := readSmall(gitDir + "/commondir")
		gitDir = Root(gitDir).Abs(strings.TrimSpace(common))
	}
	return (*ignores)(nil).with(dir, excludesFile(dir)).with(dir, gitDir+"/info/exclude")
}

// excludesFiles remembers the answers of excludesFile, which cost a process each.
var excludesFiles sync.Map

// excludesFile returns the path of the user's own ignore file, as the
// repository at dir sees it.
func excludesFile(dir string) string {
	if known, ok := excludesFiles.Load(dir); ok {
		return known.(string)
	}
	ctx, cancel := stopwatch.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// Git fails if the key is unset, and may not be installed: both mean the default.
	configured, _ := exec.CommandContext(ctx, "git", "-C", dir, "config", "--path", "core.excludesFile").Output()
	file := strings.TrimSpace(string(configured))
	if file == "" {
		config := os.Getenv("XDG_CONFIG_HOME")
		if home, _ := os.UserHomeDir(); config == "" {
			config = filepath.Join(home, ".config")
		}
		file = filepath.Join(config, "git", "ignore")
	}
	file = Root(dir).Abs(file)
	excludesFiles.Store(dir, file)
	return file
}

// inheritedIgnores returns the rules that reach dir from the folders above it,
// up to the top of its repository or else up to root. Both end in a slash. A
// folder that those rules ignore was asked for by name, so it inherits none.
func inheritedIgnores(dir, root string) *ignores {
	above := []string{dir}
	for at := dir; !exists(at + ".git"); {
		parent, _ := path.Split(strings.TrimSuffix(at, "/"))
		if parent == "" {
			above = above[:max(1, slices.Index(above, root)+1)]
			break
		}
		at = parent
		above = append(above, at)
	}
	var rules *ignores
	for i := len(above) - 1; i > 0; i-- {
		if exists(above[i] + ".git") {
			rules = repositoryIgnores(above[i])
		}
		rules = rules.with(above[i], above[i]+".gitignore")
		if child := strings.TrimSuffix(above[i-1], "/"); rules.match(child, path.Base(child), true) {
			rules = nil
		}
	}
	return rules
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
