package extapi

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	builtin "glrs/builtin-extensions"
	"glrs/core/files"
	"glrs/core/text"
)

// Declarations are the types of the API, for editors and for the model.
//
//go:embed *.d.ts
var Declarations embed.FS

// extensionMembers reach the extensions that were found, whether they run or not.
func extensionMembers() group {
	return group{
		"folders": method(foldersBeside),
		"diagnose": method(func(c call) any {
			c.suite.diagnoses.add(c.extension, diagnosis{text.OneLine(c.arg(0, "name").Str()), c.function(c.arg(1, "check"))})
			return nil
		}),
	}
}

// foldersBeside is g.folders.
func foldersBeside(c call) any {
	name := c.arg(0, "name").Str()
	if !filepath.IsLocal(name) || name == "." {
		c.arg(0, "name").MustBe(`the name of a folder, such as "skills"`)
	}
	list, taken := []fields{}, map[string]bool{}
	for _, one := range c.suite.candidates() {
		if taken[one.Name] {
			continue
		}
		taken[one.Name] = !one.Project || !one.untrusted()
		dir := filepath.Join(filepath.Dir(one.Path), name)
		if one.FirstParty() {
			dir = c.host.layOut(path.Join(one.Name, filepath.ToSlash(name)))
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !taken[dir] {
			taken[dir] = true
			list = append(list, fields{"extension": one.Name, "dir": dir})
		}
	}
	return list
}

// layOut copies a folder of the first-party extensions into the cache, or else into a temporary
// folder, and returns where it is, if anywhere. The API's declarations lie beside the extensions there.
func (h *Host) layOut(folder string) (dir string) {
	if _, err := fs.Stat(builtin.Sources, folder); err != nil {
		return ""
	}
	into := func(cache string) error {
		root := filepath.Join(cache, "first-party")
		dir = filepath.Join(root, filepath.FromSlash(folder))
		return cmp.Or(Mirror(builtin.Sources, folder, root), Mirror(Declarations, ".", root))
	}
	err := into(h.Places.Cache)
	if err != nil && h.spareCache.Load() == nil {
		if spare, err := os.MkdirTemp("", "glrs-"); err == nil {
			h.spareCache.Store(&spare)
		}
	}
	if spare := h.spareCache.Load(); err != nil && (spare == nil || into(*spare) != nil) {
		h.warn(fmt.Errorf("the built-in %s are left out: %w; set XDG_CACHE_HOME to a folder that you can write", path.Base(folder), err))
		return ""
	}
	return dir
}

// Mirror gives each file under a folder of from the same path and content under dir.
func Mirror(from fs.FS, folder, dir string) error {
	return fs.WalkDir(from, folder, func(name string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		to := filepath.Join(dir, filepath.FromSlash(name))
		if there, _ := os.ReadFile(to); err != nil || bytes.Equal(there, content) {
			return err
		}
		return files.Write(to, content, 0o644)
	})
}
