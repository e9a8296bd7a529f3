package kit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// The most that one extension may bring.
const (
	maxFiles = 50_000
	maxBytes = 512 << 20
)

// locate reads what the user gave to install.
func locate(given string) (Receipt, error) {
	r := Receipt{Source: given}
	if at := strings.LastIndex(given, "#"); at >= 0 && !isFolder(given) {
		r.Source, r.Ref = given[:at], given[at+1:]
	}
	var err error
	if isFolder(r.Source) {
		r.Source, err = filepath.Abs(r.Source)
	} else if !isURL(r.Source) {
		err = usagef("%q is not a folder, nor a git URL such as https://host/name.git or git@host:name.git", r.Source)
	}
	return r, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// protocols are those that git may use. Its others can run a command of the URL's choosing.
var protocols = []string{"https", "http", "ssh", "git", "file"}

func isURL(source string) bool {
	if scheme, _, ok := strings.Cut(source, "://"); ok {
		return slices.Contains(protocols, scheme)
	}
	host, path, ok := strings.Cut(source, ":")
	return ok && strings.Contains(host, "@") && host[0] != '-' && !strings.HasPrefix(path, ":")
}

// isRepository takes a folder for one only at its top, or if it is bare.
func isRepository(source string) bool {
	_, err := os.Lstat(filepath.Join(source, ".git"))
	return isURL(source) || err == nil || isFolder(filepath.Join(source, "objects")) && isFolder(filepath.Join(source, "refs"))
}

// withoutCredentials keeps a token out of the receipt, which may be committed.
func withoutCredentials(source string) string {
	if parsed, err := url.Parse(source); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		return parsed.String()
	}
	return source
}

// copying writes an extension's files into a new folder, within the limits.
type copying struct {
	dir   string
	files int
	bytes int64
}

// add takes the next size bytes of content. The path has slashes.
func (c *copying) add(path string, mode fs.FileMode, size int64, content io.Reader) error {
	c.files, c.bytes = c.files+1, c.bytes+size
	switch {
	case c.files > maxFiles:
		return fmt.Errorf("the source has more than %d files, the most that an extension may have", maxFiles)
	case c.bytes > maxBytes:
		return fmt.Errorf("the source is over %d MiB, the most that an extension may have", maxBytes>>20)
	case !filepath.IsLocal(path) || slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git"):
		return fmt.Errorf("the source has a file named %q, which is not safe to write", path)
	case path == receiptFile:
		_, err := io.CopyN(io.Discard, content, size)
		return err
	}
	to := filepath.Join(c.dir, filepath.FromSlash(path))
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}

// addFolder copies the regular files of a folder, which may itself hold aside.
func (c *copying) addFolder(source, aside string) error {
	own, err := os.Stat(aside)
	if err != nil {
		return err
	}
	tree := os.DirFS(source)
	return fs.WalkDir(tree, ".", func(path string, item fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", source, err)
		}
		info, err := item.Info()
		switch {
		case err != nil:
			return err
		case item.IsDir() && (item.Name() == ".git" || os.SameFile(info, own)):
			return fs.SkipDir
		case !info.Mode().IsRegular() || item.Name() == ".git":
			return nil
		}
		file, err := tree.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return c.add(path, info.Mode(), info.Size(), file)
	})
}

// export copies the regular files of a commit. It reads them from a bare clone
// and checks nothing out, so no hook, filter or submodule comes into play.
func export(ctx context.Context, source, ref, clone string, to *copying) (commit string, err error) {
	if _, err := git(ctx, "clone", "--quiet", "--bare", "--no-local", "--template=", "--", source, clone).Output(); err != nil {
		return "", fmt.Errorf("cannot clone %s: %s", withoutCredentials(source), complaint(err))
	}
	in, ref := "--git-dir="+clone, cmp.Or(ref, "HEAD")
	named, err := git(ctx, in, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}").Output()
	if err != nil {
		return "", fmt.Errorf("%s has no commit at %q", withoutCredentials(source), ref)
	}
	commit = strings.TrimSpace(string(named))
	listing, err := git(ctx, in, "ls-tree", "-r", "-z", commit).Output()
	if err != nil {
		return "", fmt.Errorf("cannot list %s: %s", commit, complaint(err))
	}

	var paths []string
	var modes []fs.FileMode
	var objects bytes.Buffer
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		var mode fs.FileMode
		var object string
		if _, err := fmt.Sscanf(about, "100%o blob %s", &mode, &object); err == nil {
			paths, modes = append(paths, path), append(modes, mode)
			fmt.Fprintln(&objects, object)
		}
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cat := git(ctx, in, "cat-file", "--batch=%(objectsize)")
	cat.Stdin = &objects
	pipe, err := cat.StdoutPipe()
	if err == nil {
		err = cat.Start()
	}
	if err != nil {
		return "", err
	}
	defer func() { stop(); _ = cat.Wait() }()
	blobs := bufio.NewReader(pipe)
	for i, path := range paths {
		var size int64
		if _, err := fmt.Fscanln(blobs, &size); err != nil {
			return "", fmt.Errorf("cannot read %s: %w", path, err)
		}
		if err := to.add(path, modes[i], size, blobs); err != nil {
			return "", err
		}
		_, _ = blobs.Discard(1)
	}
	return commit, nil
}

func git(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL="+strings.Join(protocols, ":"))
	return cmd
}

// complaint returns what git said of its failure.
func complaint(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return strings.TrimSpace(string(exit.Stderr))
	}
	return err.Error()
}
