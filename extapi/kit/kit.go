// Package kit makes, copies and installs extensions on disk. It runs none of
// them, and replaces or removes no file of the user's unless it is forced to.
//
// Each function takes dir, a folder that glrs loads extensions from.
package kit

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "glrs/builtin-extensions"
	"glrs/core/files"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/discover"
)

//go:generate ./pack-zod

//go:embed template types zod.zip
var assets embed.FS

const maxName = 48

// checkName refuses a name that would not do for a file, a command and a tool alike.
func checkName(name string) error {
	if name == "" || len(name) > maxName || name[0] == '-' || name == "node_modules" ||
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return usagef("%q will not do as a name: use up to %d lower-case letters, digits, - and _", name, maxName)
	}
	return nil
}

func usagef(format string, args ...any) error {
	return &extapi.UsageError{Err: fmt.Errorf(format, args...)}
}

// pathsOf returns all in dir that belongs to a name: the extension in any of its forms, and its tests.
func pathsOf(dir, name string) (paths []string) {
	listed, _ := os.ReadDir(dir)
	for _, item := range listed {
		path := filepath.Join(dir, item.Name())
		held, _, _ := discover.EntryOf(path)
		if lower := strings.ToLower(item.Name()); held == name || lower == name || lower == name+".test.ts" || lower == name+".test.js" {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkFree refuses a name that is not valid, or that something in dir has.
func checkFree(dir, name string) error {
	if taken := pathsOf(dir, name); taken != nil {
		return fmt.Errorf("%s is there already, and is left as it is", taken[0])
	}
	return checkName(name)
}

func firstPartyNames() (names []string) {
	for _, src := range discover.FirstParty() {
		names = append(names, src.Name)
	}
	return names
}

func isFirstParty(name string) bool { return slices.Contains(firstPartyNames(), name) }

// New writes a working extension and its test, and returns its entry file.
func New(dir, name string) (entry string, err error) {
	if isFirstParty(name) {
		return "", usagef("%s is a first-party extension: pick another name, or run `glrs ext eject %[1]s` to change it", name)
	}
	if err := checkFree(dir, name); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	for _, suffix := range []string{".ts", ".test.ts"} {
		template, _ := assets.ReadFile("template/hello" + suffix)
		if err := create(filepath.Join(dir, name+suffix), bytes.ReplaceAll(template, []byte("hello"), []byte(name))); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, name+".ts"), nil
}

// create writes a file where there is nothing, not even a link.
func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Eject copies a first-party extension into dir, where it takes the original's
// place, and returns its entry file.
func Eject(dir, name string) (entry string, err error) {
	if !isFirstParty(name) {
		return "", usagef("there is no first-party extension %q%s", name, text.Suggest(name, firstPartyNames()))
	}
	if err := checkFree(dir, name); err != nil {
		return "", err
	}
	err = stage(dir, func(aside string) error {
		if err := extapi.Mirror(builtin.Sources, name, aside); err != nil {
			return err
		}
		return os.Rename(filepath.Join(aside, name), filepath.Join(dir, name))
	})
	return filepath.Join(dir, name, "index.ts"), err
}

// stage lends work a folder in dir that glrs does not load from, so that an
// extension can be put together there and then appear whole.
func stage(dir string, work func(aside string) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(dir, ".staging-")
	if err != nil {
		return err
	}
	return errors.Join(work(aside), os.RemoveAll(aside))
}

// TypesFolder, in an extensions folder, is written by glrs alone.
const TypesFolder = ".glrs-types"

// Extends is the entry of tsconfig.json that brings the types in.
const Extends = `"extends": "./` + TypesFolder + `/base.json"`

// Types writes what an editor needs to complete the API in dir. wired is false
// if dir has a tsconfig.json of the user's that does not use it.
func Types(dir string) (wired bool, err error) {
	packed, _ := assets.ReadFile("zod.zip")
	zod, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return false, err
	}
	own, _ := fs.Sub(assets, "types")
	// A project could ship links here, to have other files overwritten.
	types := filepath.Join(dir, TypesFolder)
	if err := os.RemoveAll(types); err != nil {
		return false, err
	}
	if err := errors.Join(os.CopyFS(types, zod), os.CopyFS(types, own), os.CopyFS(types, extapi.Declarations),
		files.Write(filepath.Join(types, ".gitignore"), []byte("*\n"), 0o644)); err != nil {
		return false, err
	}
	tsconfig := filepath.Join(dir, "tsconfig.json")
	if err := create(tsconfig, []byte("{ "+Extends+" }\n")); !errors.Is(err, fs.ErrExist) {
		return true, err
	}
	there, err := os.ReadFile(tsconfig)
	return bytes.Contains(there, []byte(TypesFolder)), err
}
