package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func holds(t *testing.T, name, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
}

func TestFiles(t *testing.T) {
	folder := t.TempDir()
	if err := write(folder); err != nil {
		t.Fatal(err)
	}
	holds(t, "the man page", read(t, folder, "man/glrs.1"),
		`\fB\-p, \-\-print\fR`, `\fB\-\-approvals `, // a flag of glrs, and an extension's
		".SS glrs ext install\n", ".SS glrs api ag\\-ui\n", `\-\-cors\-origin`,
		".SS glrs wt\n", `\fBwt rm NAME`, ".SS glrs history\n", ".SS glrs review\n", `\-\-pass`,
		"\\fB129, 130, 143\\fR\n", `as with | head`, "GLRS_OFFLINE", `\(ti/.config/glrs/config.json`)
	if strings.Contains(read(t, folder, "man/glrs.1"), ".SS glrs chat ") {
		t.Error("the man page gives chat subcommands")
	}
	holds(t, "the schema", read(t, folder, "config.schema.json"), `"providers"`, `"mcpServers"`)
	for _, script := range []string{"glrs.bash", "_glrs", "glrs.fish"} {
		holds(t, script, read(t, folder, "completions", script), "__complete")
	}

	all := read(t, folder, "THIRD-PARTY-NOTICES.txt")
	modules, err := output(exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}: {{end}}{{end}}", "glrs/cmd/glrs"))
	if err != nil {
		t.Fatal(err)
	}
	holds(t, "the notices", all, strings.Split(modules, "\n")...)
	holds(t, "the notices", all, "Go and its standard library: LICENSE", "ftoa/internal/fast/LICENSE_V8", ": NOTICE\n",
		read(t, "../../runtime/zod/LICENSE"), read(t, "../../core/catalogue/backstop/LICENSE"))

	// zod's types are embedded as an archive, whose licence no folder shows.
	types, err := zip.OpenReader("../../extapi/kit/zod.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer types.Close()
	licence, err := fs.ReadFile(types, "zod/LICENSE")
	if err != nil {
		t.Fatal(err)
	}
	holds(t, "the notices", all, string(licence))
}

func TestLicencesThatCannotShip(t *testing.T) {
	mit := read(t, "../../LICENSE")
	for name, files := range map[string]map[string]string{
		"none":          {"NOTICE": "Made by someone."},
		"unknown":       {"LICENSE": "All rights reserved."},
		"copyleft":      {"COPYING": "GNU GENERAL PUBLIC\nLICENSE"},
		"with a clause": {"LICENSE.md": mit + `"Commons Clause" License Condition`},
		"in a folder":   {"LICENSE": mit, "inner/LICENSE": "Mozilla Public License Version 2.0"},
	} {
		p := part{Module: &module{Path: "example.com/m", Dir: t.TempDir()}}
		p.Dir = filepath.Join(p.Module.Dir, "inner")
		if err := os.Mkdir(p.Dir, 0o755); err != nil {
			t.Fatal(err)
		}
		for file, text := range files {
			if err := os.WriteFile(filepath.Join(p.Module.Dir, file), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := noticesOf([]part{p}); err == nil || !strings.Contains(err.Error(), "example.com/m") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHelpStaysText(t *testing.T) {
	var page roff
	page.help(".so /etc/hosts\n'br a\\fB\n  --x  ~/y\n")
	want := ".PP\n\\&.so /etc/hosts\n\\&\\(aqbr a\\efB\n.TP\n\\fB\\-\\-x\\fR\n\\&\\(ti/y\n"
	if page.String() != want {
		t.Errorf("got %q", page.String())
	}
}
