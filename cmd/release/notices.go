package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A part is a Go package of the binary, as `go list` gives it.
type part struct {
	Dir        string
	EmbedFiles []string
	// Module is nil in the standard library.
	Module *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

// goLicence is where the standard library's licence is read. Distributions take it
// out of GOROOT, and this module of the Go project has the same files.
const goLicence = "golang.org/x/sys"

// notices returns the licences of all that a released binary links or embeds.
func notices() (string, error) {
	parts, err := linked()
	if err != nil {
		return "", err
	}
	return noticesOf(parts)
}

// linked lists the packages that go into the binary on any system that gets an archive.
func linked() (parts []part, err error) {
	for _, target := range [][2]string{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}} {
		list := exec.Command("go", "list", "-deps", "-json=Dir,EmbedFiles,Module", "glrs/cmd/glrs")
		list.Env = append(os.Environ(), "GOOS="+target[0], "GOARCH="+target[1], "CGO_ENABLED=0")
		listed, err := output(list)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(strings.NewReader(listed)); decoder.More(); {
			var p part
			if err := decoder.Decode(&p); err != nil {
				return nil, err
			}
			parts = append(parts, p)
		}
	}
	return parts, nil
}

func noticesOf(parts []part) (string, error) {
	files := map[string]string{} // their paths, by heading
	for _, p := range parts {
		if p.Module == nil {
			continue
		}
		found := p.legalFiles()
		if !p.Module.Main && !slices.ContainsFunc(found, isLicence) {
			return "", fmt.Errorf("%s has no licence file, so it cannot be shipped", p.Module.Path)
		}
		for _, name := range found {
			path := filepath.Join(p.Module.Dir, name)
			switch {
			case p.Module.Path == goLicence:
				files["Go and its standard library: "+name] = path
				fallthrough
			case !p.Module.Main:
				files[p.Module.Path+" "+p.Module.Version+": "+name] = path
			case filepath.Dir(name) != ".":
				files["Embedded in glrs: "+name] = path
			}
		}
	}

	var all strings.Builder
	all.WriteString("glrs is under the MIT licence. Its binary also holds the works below, each under its own terms.\n")
	for _, heading := range slices.Sorted(maps.Keys(files)) {
		text, err := os.ReadFile(files[heading])
		if err != nil {
			return "", err
		}
		if isLicence(files[heading]) && !permissive(string(text)) {
			return "", fmt.Errorf("%s is not a licence known to allow shipping under MIT; read it, then drop the dependency or add it to permissive", heading)
		}
		fmt.Fprintf(&all, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), heading, strings.Trim(string(text), "\r\n"))
	}
	return all.String(), nil
}

// legalFiles returns the licences and notices that cover a package and the files that it
// embeds: those in their folders, and in any above. The paths are from the top of the module.
func (p part) legalFiles() (found []string) {
	dirs, seen := []string{p.Dir}, map[string]bool{}
	for _, file := range p.EmbedFiles {
		dirs = append(dirs, filepath.Dir(filepath.Join(p.Dir, file)))
	}
	for _, dir := range dirs {
		for ; len(dir) >= len(p.Module.Dir) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			entries, _ := os.ReadDir(dir) // go list has just read it
			for _, entry := range entries {
				if name := entry.Name(); !entry.IsDir() && (isLicence(name) || named(name, "NOTICE", "PATENTS")) {
					relative, _ := filepath.Rel(p.Module.Dir, filepath.Join(dir, name))
					found = append(found, relative)
				}
			}
		}
	}
	return found
}

func isLicence(path string) bool { return named(path, "LICENSE", "LICENCE", "COPYING", "UNLICENSE") }

// named reports whether a file is a document whose name starts with one of the prefixes.
func named(path string, prefixes ...string) bool {
	name := strings.ToUpper(filepath.Base(path))
	return !slices.Contains([]string{".GO", ".TS"}, filepath.Ext(name)) &&
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// permissive reports whether a licence asks no more of a binary than that its notice goes with it.
func permissive(licence string) bool {
	words := strings.ToLower(strings.Join(strings.Fields(licence), " "))
	has := func(phrase string) bool { return strings.Contains(words, phrase) }
	return slices.ContainsFunc([]string{
		"permission is hereby granted, free of charge",          // MIT
		"redistribution and use in source and binary forms",     // BSD
		"distribute this software for any purpose with or",      // ISC
		"for any purpose and without fee is hereby granted",     // the older form of MIT
		"apache license version 2.0",                            // Apache 2.0
		"apache license, version 2.0",                           // the same, as a header
		"unencumbered software released into the public domain", // the Unlicense
	}, has) && !slices.ContainsFunc([]string{
		"general public license", "mozilla public license", "commons clause", "all advertising materials",
	}, has)
}
