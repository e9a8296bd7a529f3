package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
)

// Places are the folders that glrs reads and writes.
type Places struct {
	// Root is the project: the top of the git work tree, or else where glrs started.
	Root string `json:"root"`
	// Cwd is where glrs started.
	Cwd  string `json:"cwd"`
	Home string `json:"home"`
	// Config holds the user's config.json and extensions.
	Config string `json:"config"`
	// Agents holds what the user shares between coding agents.
	Agents string `json:"agents"`
	// Data holds sessions and trust.
	Data string `json:"data"`
	// Cache holds what can be made again.
	Cache string `json:"cache"`
	// Temp is the system's folder for temporary files.
	Temp string `json:"temp"`
	// Program is the file of glrs itself, or "" if the system does not tell.
	Program string `json:"program"`
}

// Locate finds the places for a run that starts in dir.
func Locate(dir string) (Places, error) {
	home, err := homeFolder()
	if err != nil {
		return Places{}, err
	}
	cwd, err := filepath.Abs(dir)
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Places{}, fmt.Errorf("the working directory %s does not exist: change to one that does", cmp.Or(dir, os.Getenv("PWD"), "."))
	} else if err != nil {
		return Places{}, fmt.Errorf("cannot use the working directory: %w", err)
	}
	configs := cmp.Or(absolute("XDG_CONFIG_HOME"), absolute("APPDATA"), filepath.Join(home, ".config"))
	program, _ := os.Executable()
	return Places{
		Program: program,
		Root:    rootOf(cwd),
		Cwd:     cwd,
		Temp:    filepath.Clean(os.TempDir()),
		Home:    home,
		Config:  cmp.Or(absolute("GLRS_CONFIG_HOME"), filepath.Join(configs, "glrs")),
		Agents:  filepath.Join(configs, "agents"),
		Data:    filepath.Join(cmp.Or(absolute("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "glrs"),
		Cache:   filepath.Join(cmp.Or(absolute("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "glrs"),
	}, nil
}

// homeFolder returns $HOME. Where that is not set, as under some service managers, it sets it
// to the account's, so that glrs, extensions and commands agree on what ~ is.
func homeFolder() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		account, err := user.Current()
		if err != nil || !filepath.IsAbs(account.HomeDir) {
			return "", errors.New("HOME is not set, and this account has no home folder: set HOME to one")
		}
		return account.HomeDir, os.Setenv("HOME", account.HomeDir)
	}
	if !filepath.IsAbs(home) {
		// A project's files would count as the user's.
		return "", fmt.Errorf("HOME is %q: set it to an absolute path", home)
	}
	return home, nil
}

// absolute returns the folder that a variable names. A relative one is
// ignored, as XDG asks: it would make a project's files count as the user's.
func absolute(variable string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return ""
}

func rootOf(cwd string) string {
	for dir := cwd; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return cwd
		}
	}
}
