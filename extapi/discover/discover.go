// Package discover finds extensions, and reads none of their code.
//
// [Enabled] lists those for a run: the project's, the user's, the first-party ones
// and those that the config names, in the order in which they win a name. [Find]
// looks for one by its name or its path. [Source.Compile] turns one into a module.
package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	builtin "glrs/builtin-extensions"
	"glrs/core/config"
	"glrs/core/text"
	"glrs/runtime"
)

// A Source is an extension that was found, and has not been read.
type Source struct {
	Name string
	// Path is the entry file, and empty for a first-party extension.
	Path string
	// Project marks code that came with the project, and so needs trust.
	Project bool
	// Rank is its place in the order: the lowest goes first and wins a name.
	Rank string
}

const packagePrefix = "@glrs-dev/glrs-ext-"

var suffixes = []string{".ts", ".js", ".mts", ".mjs"}

// FirstParty reports whether it is embedded in glrs.
func (s Source) FirstParty() bool { return s.Path == "" }

// Configured reports whether only extensions.load leads to it.
func (s Source) Configured() bool { return strings.HasPrefix(s.Rank, configuredRank) }

// Origin is its entry file, or the package name of a first-party one.
func (s Source) Origin() string {
	if s.FirstParty() {
		return packagePrefix + s.Name
	}
	return s.Path
}

// Compile reads it and all that it imports. None of that runs.
func (s Source) Compile(compiler *runtime.Compiler) (*runtime.Module, error) {
	if s.FirstParty() {
		return compiler.CompileFS(builtin.Sources, s.Name+"/index.ts")
	}
	return compiler.Compile(s.Path)
}

// Canonical returns the name of an extension as it is compared.
func Canonical(name string) string {
	return strings.TrimPrefix(strings.ToLower(name), packagePrefix)
}

// Folders are where extensions are looked for, the one that wins a name first:
// the project's own and shared folders, then the user's.
func Folders(places config.Places) [4]string {
	return [...]string{
		filepath.Join(places.Root, ".glrs", "extensions"),
		filepath.Join(places.Root, ".agents", "extensions"),
		filepath.Join(places.Config, "extensions"),
		filepath.Join(places.Agents, "extensions"),
	}
}

// The ranks that follow those of the folders.
const firstPartyRank, configuredRank = "4/", "5/"

// Client stands for a program on the far side of a surface, which yields to every extension.
var Client = Source{Name: "client", Rank: "6/"}

// Alone is [Enabled] for a run that has one extension beside the first-party ones.
func Alone(places config.Places, c *config.Config, wanted string) (found []Source, problems []error) {
	only, err := Find(places, c, wanted)
	if err != nil {
		return nil, []error{err}
	}
	found, _ = Enabled(places, c)
	found = append(slices.DeleteFunc(found, func(s Source) bool { return !s.FirstParty() || s.Name == only.Name }), only)
	slices.SortStableFunc(found, byRank)
	return found, nil
}

func byRank(a, b Source) int { return strings.Compare(a.Rank, b.Rank) }

// Find returns an extension, even a disabled one, by its name or its path.
func Find(places config.Places, c *config.Config, wanted string) (Source, error) {
	all, _ := All(places, c)
	var known []string
	for _, src := range all {
		if src.Name == Canonical(wanted) {
			return src, nil
		}
		known = append(known, src.Name)
	}
	path, _ := filepath.Abs(wanted)
	if strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) == "index" {
		path = filepath.Dir(path)
	}
	given, ok := sourceAt(path, false)
	if !ok {
		return Source{}, fmt.Errorf("there is no extension %q%s", wanted, text.Suggest(wanted, known))
	}
	if at := slices.IndexFunc(all, func(src Source) bool { return src.Path == given.Path }); at >= 0 {
		return all[at], nil
	}
	return given, nil
}

// Enabled lists the extensions that are not disabled, from the one that wins
// a name to the one that yields. A name may come more than once.
func Enabled(places config.Places, c *config.Config) (found []Source, problems []error) {
	found, problems = All(places, c)
	var known, off []string
	for _, one := range found {
		known = append(known, one.Name)
	}
	check := func(key, name string) {
		if !slices.Contains(known, meant(name)[0]) {
			problems = append(problems, fmt.Errorf("extensions.%s: there is no extension %q%s", key, name, text.Suggest(name, known)))
		}
	}
	for _, name := range c.Extensions.Disable {
		off = append(off, meant(name)...)
		check("disable", name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Extensions.Settings)) {
		// The user's config may hold the settings of an extension that only some projects have.
		if text.Suggest(name, known) != "" {
			check("settings", name)
		}
	}
	return slices.DeleteFunc(found, func(s Source) bool { return slices.Contains(off, s.Name) }), problems
}

// All is [Enabled] with the disabled ones too.
func All(places config.Places, c *config.Config) (found []Source, problems []error) {
	for i, dir := range Folders(places) {
		listed, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Errorf("cannot list extensions: %w", err))
		}
		for _, item := range listed {
			if IsAside(item.Name()) {
				continue
			}
			if one, ok := sourceAt(filepath.Join(dir, item.Name()), i < 2); ok {
				one.Rank = strconv.Itoa(i) + "/" + one.Name
				found = append(found, one)
			}
		}
	}
	slices.SortStableFunc(found, byRank)
	found = append(found, FirstParty()...)
	for i, load := range c.Extensions.Load {
		if slices.ContainsFunc(found, func(s Source) bool { return slices.Contains(meant(load.Entry), s.Name) }) {
			continue
		}
		if one, err := configured(places, load); err != nil {
			problems = append(problems, fmt.Errorf("%s: extensions.load: %w", load.From.File, err))
		} else {
			one.Rank = fmt.Sprintf("%s%06d", configuredRank, i)
			found = append(found, one)
		}
	}
	return found, problems
}

// EntryOf returns the name and the entry file of the extension at a path, if glrs would load one from it.
func EntryOf(path string) (name, entry string, ok bool) {
	src, ok := sourceAt(path, false)
	return src.Name, src.Path, ok && !IsAside(filepath.Base(path))
}

// meant returns the extensions that a name in the config stands for.
func meant(name string) []string {
	if name = Canonical(name); name == "builtins" {
		return []string{"tools", "commands", name}
	}
	return []string{name}
}

// FirstParty lists the extensions that are embedded in glrs.
func FirstParty() (found []Source) {
	folders, _ := builtin.Sources.ReadDir(".")
	for _, folder := range folders {
		found = append(found, Source{Name: folder.Name(), Rank: firstPartyRank + folder.Name()})
	}
	return found
}

// IsAside tells the files that sit among extensions without being one.
func IsAside(file string) bool {
	stem := strings.TrimSuffix(strings.ToLower(file), filepath.Ext(strings.ToLower(file)))
	return file[0] == '.' || file == "node_modules" || slices.Contains([]string{".test", ".spec", ".d"}, filepath.Ext(stem))
}

// sourceAt returns the extension at a path: a file, or a folder with an index file.
func sourceAt(path string, project bool) (Source, bool) {
	name := strings.ToLower(filepath.Base(path))
	if suffix := filepath.Ext(name); slices.Contains(suffixes, suffix) && isFile(path) {
		return Source{Name: strings.TrimSuffix(name, suffix), Path: path, Project: project}, true
	}
	for _, suffix := range suffixes {
		if index := filepath.Join(path, "index"+suffix); isFile(index) {
			return Source{Name: name, Path: index, Project: project}, true
		}
	}
	return Source{}, false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// configured resolves an entry of extensions.load that is a path.
func configured(places config.Places, load config.Load) (Source, error) {
	path := load.Entry
	switch {
	case strings.HasPrefix(path, "~/"):
		path = filepath.Join(places.Home, path[2:])
	case strings.HasPrefix(path, "./"), strings.HasPrefix(path, "../"):
		path = filepath.Join(filepath.Dir(load.From.File), path)
	case !filepath.IsAbs(path):
		return Source{}, fmt.Errorf("%q is not an extension's name, nor a path that starts with /, ~/, ./ or ../", path)
	}
	one, ok := sourceAt(filepath.Clean(path), load.From.Scope != config.User)
	if !ok {
		return Source{}, fmt.Errorf("%s is not a .ts or .js file, nor a folder with an index.ts", path)
	}
	return one, nil
}

// IsMeant reports whether a name in the config stands for the extension.
func (s Source) IsMeant(name string) bool { return slices.Contains(meant(name), s.Name) }

// Summary is the first sentence of the comment that a first-party extension opens with.
func (s Source) Summary() string {
	code, _ := builtin.Sources.ReadFile(s.Name + "/index.ts")
	var words []string
	for line := range strings.Lines(string(code)) {
		comment, ok := strings.CutPrefix(line, "//")
		if !ok {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	sentence, _, _ := strings.Cut(strings.Join(words, " ")+" ", ". ")
	return strings.TrimSpace(sentence)
}

// Definitions lists the files that a project keeps for extensions to act on, such as subagents:
// .mcp.json and those in the folders of .glrs and .agents. They are trusted by their content.
func Definitions(root string) (found []string) {
	found = append(found, filepath.Join(root, ".mcp.json"))
	for _, top := range []string{".glrs", ".agents"} {
		names, _ := fs.Glob(os.DirFS(root), top+"/*/*")
		for _, name := range names {
			if !strings.HasPrefix(name, top+"/extensions/") {
				found = append(found, filepath.Join(root, name))
			}
		}
	}
	return found
}
