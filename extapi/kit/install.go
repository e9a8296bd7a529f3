package kit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glrs/extapi/discover"
)

// receiptFile, in an installed extension's folder, holds its [Receipt].
const receiptFile = ".glrs-install.json"

// A Receipt says where an installed extension came from.
type Receipt struct {
	Name string `json:"-"`
	// Source is a git URL, or the absolute path of a folder.
	Source string `json:"source"`
	// Ref is the branch, tag or commit that updates follow; empty for the default branch.
	Ref string `json:"ref,omitempty"`
	// Commit is empty for a folder that is not a git repository.
	Commit string `json:"commit,omitempty"`
	// Files are digests by path, which show what the user has changed since.
	Files map[string]string `json:"files"`
}

// Install copies an extension into dir. source may end in #ref. The name is by default the source's.
func Install(ctx context.Context, dir, source, name string) (Receipt, error) {
	r, err := locate(source)
	if err != nil {
		return r, err
	}
	base := strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(r.Source), "/"), ".git")
	r.Name = strings.ToLower(cmp.Or(name, base[strings.LastIndexAny(base, "/:")+1:]))
	if name == "" && isFirstParty(r.Name) {
		return r, usagef("it would replace the first-party extension %s: pass --name %[1]s if you mean that, or another name", r.Name)
	}
	if err := checkFree(dir, r.Name); err != nil {
		return r, fmt.Errorf("%w; give a name with --name", err)
	}
	err = stage(dir, func(aside string) error {
		fresh, err := r.fetch(ctx, aside)
		if err != nil {
			return err
		}
		return os.Rename(fresh, filepath.Join(dir, r.Name))
	})
	return r, err
}

// Installed returns the receipts of the extensions that were installed in dir.
func Installed(dir string) (receipts []Receipt) {
	listed, _ := os.ReadDir(dir)
	for _, item := range listed {
		r := Receipt{Name: item.Name()}
		data, err := os.ReadFile(filepath.Join(dir, r.Name, receiptFile))
		if err == nil && item.IsDir() && json.Unmarshal(data, &r) == nil && r.Source != "" {
			receipts = append(receipts, r)
		}
	}
	return receipts
}

// Update brings an installed extension to what its source has now, at ref if
// that is not empty. Its node_modules stays. changed is false if no file did.
func Update(ctx context.Context, dir string, was Receipt, ref string, force bool) (now Receipt, changed bool, err error) {
	now, folder := was, filepath.Join(dir, was.Name)
	now.Ref = cmp.Or(ref, was.Ref)
	err = stage(dir, func(aside string) error {
		fresh, err := now.fetch(ctx, aside)
		if err != nil {
			return err
		}
		if changed = force || !maps.Equal(now.Files, was.Files); !changed {
			return os.Rename(filepath.Join(fresh, receiptFile), filepath.Join(folder, receiptFile))
		}
		if err := was.checkUnedited(folder); err != nil && !force {
			return err
		}
		old := filepath.Join(aside, ".old")
		if err := os.Rename(folder, old); err != nil {
			return err
		}
		if err := os.Rename(fresh, folder); err != nil {
			return errors.Join(err, os.Rename(old, folder))
		}
		// This fails, rightly, if there is none or the source has its own.
		_ = os.Rename(filepath.Join(old, "node_modules"), filepath.Join(folder, "node_modules"))
		return nil
	})
	return now, changed, err
}

// Remove deletes an extension from dir, and returns what it deleted: nothing if
// dir has none of that name. Only with force does it delete the user's own work.
func Remove(dir, name string, force bool) (removed []string, err error) {
	paths := pathsOf(dir, name)
	if !slices.ContainsFunc(paths, func(path string) bool { _, _, ok := discover.EntryOf(path); return ok }) {
		return nil, nil
	}
	receipts := Installed(dir)
	if at := slices.IndexFunc(receipts, func(r Receipt) bool { return r.Name == name }); at >= 0 {
		paths = []string{filepath.Join(dir, name)}
		err = receipts[at].checkUnedited(paths[0])
	} else {
		err = fmt.Errorf("glrs did not install %s, so there may be no other copy; --force deletes it", strings.Join(paths, " and "))
	}
	if err != nil && !force {
		return nil, err
	}
	return paths, stage(dir, func(aside string) error {
		for _, path := range paths {
			if err := os.Rename(path, filepath.Join(aside, filepath.Base(path))); err != nil {
				return err
			}
		}
		return nil
	})
}

// fetch copies the source into a new folder under aside, fills in the receipt, and returns that folder.
func (r *Receipt) fetch(ctx context.Context, aside string) (folder string, err error) {
	folder = filepath.Join(aside, r.Name)
	to := &copying{dir: folder}
	switch {
	case isRepository(r.Source):
		r.Commit, err = export(ctx, r.Source, r.Ref, filepath.Join(aside, ".git"), to)
		r.Source = withoutCredentials(r.Source)
	case r.Ref != "":
		err = usagef("%s is not a git repository, so it has no %q", r.Source, r.Ref)
	default:
		err = to.addFolder(r.Source, aside)
	}
	if err == nil {
		err = provideEntry(folder, r.Source)
	}
	if err == nil {
		r.Files, err = digests(folder)
	}
	if err != nil {
		return "", err
	}
	data, _ := json.MarshalIndent(r, "", "  ")
	return folder, create(filepath.Join(folder, receiptFile), append(data, '\n'))
}

// provideEntry gives an index file to a source that has one extension under another name.
func provideEntry(folder, source string) error {
	if _, _, ok := discover.EntryOf(folder); ok {
		return nil
	}
	var entries []string
	listed, _ := os.ReadDir(folder)
	for _, item := range listed {
		if _, entry, ok := discover.EntryOf(filepath.Join(folder, item.Name())); ok {
			entries = append(entries, "."+filepath.ToSlash(strings.TrimPrefix(entry, folder)))
		}
	}
	if len(entries) != 1 {
		return fmt.Errorf("%s is not an extension: its top needs an index.ts or index.js, or just one .ts or .js file", source)
	}
	quoted, _ := json.Marshal(entries[0])
	return create(filepath.Join(folder, "index.ts"), fmt.Appendf(nil, "export { default } from %s;\n", quoted))
}

// checkUnedited fails if the folder holds work that the source does not have.
func (r Receipt) checkUnedited(folder string) error {
	now, err := digests(folder)
	maps.DeleteFunc(now, func(path, digest string) bool { return r.Files[path] == digest })
	if err != nil || len(now) == 0 {
		return err
	}
	edited := slices.Sorted(maps.Keys(now))
	if len(edited) > 5 {
		edited = append(edited[:5], "...")
	}
	return fmt.Errorf("%s has changes of yours (%s); --force discards them", folder, strings.Join(edited, ", "))
}

// digests covers all but the receipt and node_modules, which a package manager can make again.
func digests(folder string) (map[string]string, error) {
	sums, tree := map[string]string{}, os.DirFS(folder)
	return sums, fs.WalkDir(tree, ".", func(path string, item fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == "node_modules" && item.IsDir():
			return fs.SkipDir
		case item.IsDir() || path == receiptFile:
			return nil
		case !item.Type().IsRegular():
			sums[path] = item.Type().String()
			return nil
		}
		file, err := tree.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		sums[path] = fmt.Sprintf("%x", sum.Sum(nil))
		return err
	})
}
