package extapi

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

// A source is an extension that was found, and has not been read.
type source struct {
	name string
	// path is the entry file, and empty for a first-party extension.
	path string
	// project marks code that came with the project, and so needs trust.
	project bool
	// rank is its place in the order: the lowest goes first and wins a name.
	rank string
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
const firstPartyRank, configuredRank, clientRank = "4/", "5/", "6/"

// sources lists the extensions for this run.
func (h *Host) sources() (found []source, problems []error) {
	if h.options.Only == "" {
		return discover(h.Places, h.Config())
	}
	only, err := h.source(h.options.Only)
	if err != nil {
		return nil, []error{err}
	}
	found, _ = discover(h.Places, h.Config())
	found = append(slices.DeleteFunc(found, func(s source) bool { return !s.firstParty() || s.name == only.name }), only)
	slices.SortFunc(found, func(a, b source) int { return strings.Compare(a.rank, b.rank) })
	return found, nil
}

// source finds an extension, even a disabled one, by its name or its path.
func (h *Host) source(wanted string) (source, error) {
	all, _ := discoverAll(h.Places, h.Config())
	var known []string
	for _, src := range all {
		if known = append(known, src.name); src.name == canonical(wanted) {
			return src, nil
		}
	}
	path, _ := filepath.Abs(wanted)
	if strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) == "index" {
		path = filepath.Dir(path)
	}
	given, ok := sourceAt(path, false)
	if !ok {
		return source{}, &UsageError{fmt.Errorf("there is no extension %q%s", wanted, text.Suggest(wanted, known))}
	}
	if at := slices.IndexFunc(all, func(src source) bool { return src.path == given.path }); at >= 0 {
		return all[at], nil
	}
	return given, nil
}

// discover lists the extensions that are not disabled, from the one that wins
// a name to the one that yields. A name may come more than once.
func discover(places config.Places, c *config.Config) (found []source, problems []error) {
	found, problems = discoverAll(places, c)
	var known, off []string
	for _, one := range found {
		known = append(known, one.name)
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
	return slices.DeleteFunc(found, func(s source) bool { return slices.Contains(off, s.name) }), problems
}

// discoverAll is discover with the disabled ones too.
func discoverAll(places config.Places, c *config.Config) (found []source, problems []error) {
	for i, dir := range Folders(places) {
		listed, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Errorf("cannot list extensions: %w", err))
		}
		for _, item := range listed {
			if isAside(item.Name()) {
				continue
			}
			if one, ok := sourceAt(filepath.Join(dir, item.Name()), i < 2); ok {
				one.rank = strconv.Itoa(i) + "/" + one.name
				found = append(found, one)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b source) int { return strings.Compare(a.rank, b.rank) })
	found = append(found, firstParty()...)
	for i, load := range c.Extensions.Load {
		if slices.ContainsFunc(found, func(s source) bool { return slices.Contains(meant(load.Entry), s.name) }) {
			continue
		}
		if one, err := configured(places, load); err != nil {
			problems = append(problems, fmt.Errorf("%s: extensions.load: %w", load.From.File, err))
		} else {
			one.rank = fmt.Sprintf("%s%06d", configuredRank, i)
			found = append(found, one)
		}
	}
	return found, problems
}

// EntryOf returns the name and the entry file of the extension at a path, if glrs would load one from it.
func EntryOf(path string) (name, entry string, ok bool) {
	src, ok := sourceAt(path, false)
	return src.name, src.path, ok && !isAside(filepath.Base(path))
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
		found = append(found, source{name: folder.Name(), rank: firstPartyRank + folder.Name()})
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
		return source{name: strings.TrimSuffix(name, suffix), path: path, project: project}, true
	}
	for _, suffix := range suffixes {
		if index := filepath.Join(path, "index"+suffix); isFile(index) {
			return source{name: name, path: index, project: project}, true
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
