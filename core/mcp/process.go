package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	group "glrs/core/shell/process"
)

// inherited are the variables that a server gets without being given them: what
// programs need to find their way, and nothing that holds a key.
const inherited = `PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE
	DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS DOCKER_HOST DOCKER_CONTEXT
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
	NVM_DIR VOLTA_HOME PNPM_HOME ASDF_DIR ASDF_DATA_DIR PYENV_ROOT JAVA_HOME DOTNET_ROOT GOPATH CARGO_HOME RUSTUP_HOME
	NPM_CONFIG_REGISTRY PIP_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX
	APPDATA LOCALAPPDATA USERPROFILE USERNAME HOMEDRIVE HOMEPATH SYSTEMROOT SYSTEMDRIVE
	PROGRAMFILES PROGRAMDATA COMSPEC PATHEXT TEMP TMP PROCESSOR_ARCHITECTURE`

// linger is how long a process has to end by itself once its input is closed.
const linger = 200 * time.Millisecond

// A process is a server that speaks on its standard streams.
type process struct {
	stdin    io.WriteCloser
	messages io.ReadCloser
	// exited is closed once exit is set and the whole process group has ended.
	exited chan struct{}
	exit   exitError
	// stop ends the process, and waits for that.
	stop func()
}

type exitError struct{ state *os.ProcessState }

func (e exitError) Error() string { return fmt.Sprintf("its process ended (%s)", e.state) }

func start(config Config, log *tail) (*process, error) {
	if info, err := os.Stat(config.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("its cwd, %s, is not a folder", config.Dir)
	}
	cmd := exec.Command(locate(config.Command, config.Env["PATH"]), config.Args...)
	output, stdout := io.Pipe()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = config.Dir, environment(config.Env), stdout, log, linger
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	log.reset()
	cmd.SysProcAttr = group.OwnSession()
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%q is not on PATH: install it, or give its full path", config.Command)
	} else if err != nil {
		return nil, err
	}

	messages, sifted := io.Pipe()
	p := &process{stdin: stdin, messages: messages, exited: make(chan struct{})}
	go func() {
		sifted.CloseWithError(sift(output, sifted, log))
		output.Close()
	}()
	go func() {
		_ = cmd.Wait() // The exit status tells all that matters.
		group.Kill(cmd.Process.Pid)
		p.exit = exitError{cmd.ProcessState}
		close(p.exited)
		stdout.Close()
	}()
	p.stop = sync.OnceFunc(func() {
		stdin.Close()
		messages.Close()
		if !p.exitsWithin(linger) {
			group.Terminate(cmd.Process.Pid)
		}
		if !p.exitsWithin(farewell) {
			group.Kill(cmd.Process.Pid)
		}
		<-p.exited
	})
	return p, nil
}

func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// locate looks for a command on the PATH that the server is given, if it is given one.
func locate(command, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) && filepath.Base(command) == command {
			return found
		}
	}
	return command
}

func environment(given map[string]string) []string {
	names := strings.Fields(inherited)
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
		return !slices.Contains(names, name) && !strings.HasPrefix(name, "LC_") && !strings.HasPrefix(name, "XDG_")
	})
	for name, value := range given {
		env = append(env, name+"="+value)
	}
	return env
}

var errTooLong = errors.New("it sent a message of over 32 MiB")

// overLimit reports whether a connection ended over a message that was too long or too deep.
// The decoders' errors for the second have no name.
func overLimit(err error) bool {
	return errors.Is(err, errTooLong) || strings.Contains(err.Error(), "maximum nesting depth") ||
		strings.Contains(err.Error(), "exceeded max depth")
}

// sift passes on the lines that are messages. Many servers print banners and logs among them.
func sift(output io.Reader, messages, log io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line, to := bytes.TrimSpace(lines.Bytes()), log
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			to = messages
		}
		// Once nobody reads the messages, the rest is drained so that the process can end.
		_, _ = fmt.Fprintf(to, "%s\n", line)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLong
	}
	return lines.Err()
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

const tailBytes = 4096

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(bytes.TrimSpace(t.kept))
}
