package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folders are the places where the shell may be. There are none at a point that it cannot reach.
type folders []string

const (
	// unknown is the folder that only running would tell.
	unknown    = ""
	maxFolders = 8
	maxPath    = 512
)

func (f folders) covers(other folders) bool {
	return !slices.ContainsFunc(other, func(dir string) bool { return !slices.Contains(f, dir) })
}

func (f folders) or(other folders) folders {
	for _, dir := range other {
		if !slices.Contains(f, dir) {
			f = append(slices.Clip(f), dir)
		}
	}
	if len(f) > maxFolders {
		return folders{unknown}
	}
	return f
}

func (f folders) known() []string {
	if f == nil || slices.Contains(f, unknown) {
		return []string{}
	}
	return f
}

// An outcome is where the shell may be once a statement has succeeded, and once it has failed.
type outcome struct{ ok, failed folders }

func stays(f folders) outcome { return outcome{f, f} }

func (o outcome) either() folders { return o.ok.or(o.failed) }

// after follows a simple command. A cd to a folder that is there is taken to succeed.
func (f folders) after(words []Word, home string) outcome {
	if len(words) == 0 {
		return stays(f)
	}
	switch words[0].Text {
	case "cd", "pushd":
	case "popd":
		return stays(folders{unknown})
	default:
		return stays(f)
	}
	target := Word{Text: home}
	if len(words) > 1 {
		target = words[1]
	}
	if len(words) > 2 || target.Unknown || target.Matches != nil || strings.HasPrefix(target.Text, "-") {
		return stays(folders{unknown})
	}
	var o outcome
	for _, from := range f {
		to := filepath.Clean(target.Text)
		if !filepath.IsAbs(to) {
			if from == unknown {
				return stays(folders{unknown})
			}
			to = filepath.Join(from, to)
		}
		if len(to) > maxPath {
			return stays(folders{unknown})
		}
		o.ok = o.ok.or(folders{to})
		// The dot makes this fail for a file, and for a folder that may not be entered.
		if _, err := os.Stat(within(from, target.Text) + "/."); err != nil {
			o.failed = o.failed.or(folders{from})
		}
	}
	return o
}

// within joins without cleaning, since ".." after a symbolic link is not the folder before it.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
