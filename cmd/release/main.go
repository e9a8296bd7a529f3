// Command release writes the files that ship beside the binary: the man page,
// the completion scripts, the config's schema and the third-party notices.
//
//	go run ./cmd/release FOLDER
//
// It builds glrs and takes all that it can from what that prints, so none of
// them can fall behind the program. .goreleaser.yaml puts them in the archives.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || strings.HasPrefix(os.Args[1], "-") {
		log.Fatal("usage: go run ./cmd/release FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal("release: ", err)
	}
}

func write(folder string) error {
	repository, err := output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "glrs-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	glrs := program{path: filepath.Join(scratch, "glrs"), home: scratch}
	if _, err := output(exec.Command("go", "build", "-ldflags=-s", "-o", glrs.path, "glrs/cmd/glrs")); err != nil {
		return err
	}

	printed := func(args ...string) func() (string, error) {
		return func() (string, error) { return glrs.run(args...) }
	}
	for name, content := range map[string]func() (string, error){
		"man/glrs.1":              func() (string, error) { return manPage(glrs, filepath.Join(strings.TrimSpace(repository), "docs")) },
		"completions/glrs.bash":   printed("completion", "bash"),
		"completions/_glrs":       printed("completion", "zsh"),
		"completions/glrs.fish":   printed("completion", "fish"),
		"config.schema.json":      printed("schema"),
		"THIRD-PARTY-NOTICES.txt": notices,
	} {
		text, err := content()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// A program is a build of glrs. It runs in an empty home, so it has only the first-party extensions.
type program struct{ path, home string }

func (p program) run(args ...string) (string, error) {
	cmd := exec.Command(p.path, args...)
	cmd.Dir, cmd.Env = p.home, []string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH"), "GLRS_OFFLINE=1"}
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(stdout), nil
}
