package extapi

import (
	"bytes"
	"embed"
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
			// A cache that cannot be written is not worth a warning at each start: `glrs doctor` tells of it.
			dir, _ = c.host.layOut(path.Join(one.Name, filepath.ToSlash(name)))
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !taken[dir] {
			taken[dir] = true
			list = append(list, fields{"extension": one.Name, "dir": dir})
		}
	}
	return list
}

// layOut copies a folder of the first-party extensions into the cache, and
// returns where it is. The API's declarations lie beside the extensions there.
func (h *Host) layOut(folder string) (dir string, err error) {
	root := filepath.Join(h.Places.Cache, "first-party")
	if err = Mirror(builtin.Sources, folder, root); err == nil {
		err = Mirror(Declarations, ".", root)
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(root, filepath.FromSlash(folder)), nil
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
