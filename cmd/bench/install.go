//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// prefix is the folder that a is installed in. A peer's is named for its version.
func (p plan) prefix(a agent) string {
	if a.npm+a.conda == "" {
		return filepath.Join(p.scratch, "build")
	}
	return filepath.Join(p.cache, strings.NewReplacer("/", "-", "=", "@").Replace(a.npm+a.conda))
}

// nodePrefix holds Node, and the search tools that peers would otherwise try to download.
func (p plan) nodePrefix() string { return filepath.Join(p.cache, "node@24") }

func (p plan) searchPath() string {
	return "PATH=" + filepath.Join(p.nodePrefix(), "bin") + ":" + os.Getenv("PATH")
}

// install builds glrs and fetches the peers that are not yet in the cache. It runs none of them.
func (p plan) install(ctx context.Context) error {
	conda := func(prefix string, packages ...string) error {
		return once(prefix, exec.CommandContext(ctx, "micromamba",
			slices.Concat(strings.Fields("create -y -q --override-channels -c conda-forge -p"), []string{prefix}, packages)...))
	}
	if len(p.agents) > 1 {
		if err := conda(p.nodePrefix(), "nodejs=24", "ripgrep", "fd-find"); err != nil {
			return err
		}
	}
	for _, a := range p.agents {
		var err error
		switch prefix := p.prefix(a); {
		case a.conda != "":
			err = conda(prefix, a.conda)
		case a.npm != "":
			npm := exec.CommandContext(ctx, filepath.Join(p.nodePrefix(), "bin", "npm"),
				"install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", prefix, a.npm)
			npm.Env = append(os.Environ(), p.searchPath())
			err = once(prefix, npm)
		default:
			err = p.release(ctx, filepath.Join(prefix, a.program))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// release installs glrs as Crush comes: static, stripped and copied into place. Linux maps
// a file that the linker has just written in larger pieces, which count as memory in use.
func (p plan) release(ctx context.Context, program string) error {
	linked, strip := filepath.Dir(program)+".linked", "-ldflags=-s -w"
	if p.keep {
		strip = "-ldflags=-w"
	}
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", strip, "-o", linked, "glrs/cmd/glrs")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := output(build); err != nil {
		return err
	}
	return once(filepath.Dir(program), exec.CommandContext(ctx, "install", "-D", linked, program))
}

// once runs the command that fills prefix, unless an earlier one got to its end.
func once(prefix string, cmd *exec.Cmd) error {
	mark := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	log.Print(cmd)
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	if _, err := output(cmd); err != nil {
		return err
	}
	return os.WriteFile(mark, nil, 0o600)
}

// output runs cmd, and puts what it printed into any error.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), nil
}
