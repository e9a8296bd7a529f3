package extapi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "glrs/builtin-extensions"
	"glrs/core/config"
	"glrs/core/text"
	"glrs/runtime"
)

// A source is an extension that was found, and has not been read.
type source struct {
	name string
	// path is the entry file, and empty for a first-party extension.
	path string
	// project marks code that came with the project, and so needs trust.
	project bool
}

const packagePrefix = "@glrs-dev/glrs-ext-"

var suffixes = []string{".ts", ".js", ".mts", ".mjs"}

func (s source) firstParty() bool { return s.path == "" }

func (s source) origin() string {
	if s.firstParty() {
		return packagePrefix + s.name
	}
	return s.path
}

func (s source) compile(compiler *runtime.Compiler) (*runtime.Module, error) {
	if s.firstParty() {
		return compiler.CompileFS(builtin.Sources, s.name+"/index.ts")
	}
	return compiler.Compile(s.path)
}

// canonical returns the name of an extension as it is compared.
func canonical(name string) string {
	return strings.TrimPrefix(strings.ToLower(name), packagePrefix)
}

// discover lists the extensions that are not disabled, from the one that wins
// a name to the one that yields. A name may come more than once.
func discover(places config.Places, c *config.Config) (found []source, problems []error) {
	for _, folder := range []struct {
		dir     string
		project bool
	}{
		{filepath.Join(places.Root, ".glrs"), true},
		{filepath.Join(places.Root, ".agents"), true},
		{places.Config, false},
		{places.Agents, false},
	} {
		dir := filepath.Join(folder.dir, "extensions")
		listed, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Errorf("cannot list extensions: %w", err))
		}
		for _, item := range listed {
			if one, ok := sourceAt(filepath.Join(dir, item.Name()), folder.project); ok && !isAside(item.Name()) {
				found = append(found, one)
			}
		}
	}
	found = append(found, firstParty()...)
	for _, load := range c.Extensions.Load {
		if slices.ContainsFunc(found, func(s source) bool { return slices.Contains(meant(load.Entry), s.name) }) {
			continue
		}
		if one, err := configured(places, load); err != nil {
			problems = append(problems, fmt.Errorf("%s: extensions.load: %w", load.From.File, err))
		} else {
			found = append(found, one)
		}
	}

	var known, off []string
	for _, one := range found {
		known = append(known, one.name)
	}
	for _, name := range c.Extensions.Disable {
		off = append(off, meant(name)...)
		if !slices.Contains(known, meant(name)[0]) {
			problems = append(problems, fmt.Errorf("extensions.disable: there is no extension %q%s", name, text.Suggest(name, known)))
		}
	}
	return slices.DeleteFunc(found, func(s source) bool { return slices.Contains(off, s.name) }), problems
}

// meant returns the extensions that a name in the config stands for.
func meant(name string) []string {
	if name = canonical(name); name == "builtins" {
		return []string{"tools", "commands", name}
	}
	return []string{name}
}

func firstParty() (found []source) {
	folders, _ := builtin.Sources.ReadDir(".")
	for _, folder := range folders {
		found = append(found, source{name: folder.Name()})
	}
	return found
}

// isAside tells the files that sit among extensions without being one.
func isAside(file string) bool {
	stem := strings.TrimSuffix(strings.ToLower(file), filepath.Ext(strings.ToLower(file)))
	return file[0] == '.' || file == "node_modules" || slices.Contains([]string{".test", ".spec", ".d"}, filepath.Ext(stem))
}

// sourceAt returns the extension at a path: a file, or a folder with an index file.
func sourceAt(path string, project bool) (source, bool) {
	name := strings.ToLower(filepath.Base(path))
	if suffix := filepath.Ext(name); slices.Contains(suffixes, suffix) && isFile(path) {
		return source{strings.TrimSuffix(name, suffix), path, project}, true
	}
	for _, suffix := range suffixes {
		if index := filepath.Join(path, "index"+suffix); isFile(index) {
			return source{name, index, project}, true
		}
	}
	return source{}, false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// configured resolves an entry of extensions.load that is a path.
func configured(places config.Places, load config.Load) (source, error) {
	path := load.Entry
	switch {
	case strings.HasPrefix(path, "~/"):
		path = filepath.Join(places.Home, path[2:])
	case strings.HasPrefix(path, "./"), strings.HasPrefix(path, "../"):
		path = filepath.Join(filepath.Dir(load.From.File), path)
	case !filepath.IsAbs(path):
		return source{}, fmt.Errorf("%q is not an extension's name, nor a path that starts with /, ~/, ./ or ../", path)
	}
	one, ok := sourceAt(filepath.Clean(path), load.From.Scope != config.User)
	if !ok {
		return source{}, fmt.Errorf("%s is not a .ts or .js file, nor a folder with an index.ts", path)
	}
	return one, nil
}
