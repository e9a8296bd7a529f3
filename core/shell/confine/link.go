//go:build linux || darwin

package confine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"glrs/core/shell/confine/keeper"
	"glrs/internal/stopwatch"
)

// patience is how long a keeper may take to start, or to clear up.
const patience = 10 * time.Second

// A link is the connection to a keeper.
type link struct {
	socket *net.UnixConn
	// gone is closed when the keeper has finished its work, or died.
	gone chan struct{}
}

func startKeeper(setup keeper.Setup) (*link, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	cmd := keeperCommand(setup)
	argument, _ := json.Marshal(setup)
	cmd.Args, cmd.Env, cmd.Dir, cmd.ExtraFiles = []string{keeper.Name, string(argument)}, []string{}, "/", []*os.File{theirs}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		where := ""
		if setup.Namespaces {
			where = " in a user namespace"
		}
		return nil, fmt.Errorf("%s cannot start%s: %w", keeper.Name, where, errors.Unwrap(err))
	}
	go cmd.Wait() //nolint:errcheck // The socket tells when it has gone.

	var reply keeper.Reply
	starting, cancel := stopwatch.WithTimeout(context.Background(), patience)
	defer cancel()
	stop := context.AfterFunc(starting, func() { _ = ours.Close() })
	if err := json.NewDecoder(ours).Decode(&reply); !stop() {
		reply.Problem = fmt.Sprintf("%s did not start within %v", keeper.Name, patience)
	} else if err != nil {
		reply.Problem = fmt.Sprintf("%s did not start: %v", keeper.Name, err)
	}
	if reply.Problem != "" {
		_ = ours.Close()
		return nil, errors.New(reply.Problem)
	}
	l := &link{socket: ours, gone: make(chan struct{})}
	go func() {
		_, _ = io.Copy(io.Discard, ours)
		close(l.gone)
		_ = ours.Close()
	}()
	return l, nil
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(fds[0]), keeper.Name), os.NewFile(uintptr(fds[1]), keeper.Name)
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// send hands a command's streams to the keeper, and returns the socket for that command.
func (l *link) send(stdin io.Reader, stdout, stderr *os.File) (io.ReadWriteCloser, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	fds := []int{int(theirs.Fd()), int(stdout.Fd()), int(stderr.Fd())}
	if stdin != nil {
		pipe, input, err := os.Pipe()
		if err != nil {
			return nil, errors.Join(err, ours.Close())
		}
		defer pipe.Close()
		fds = append(fds, int(pipe.Fd()))
		go func() {
			_, _ = io.Copy(input, stdin) // A command need not read its input.
			_ = input.Close()
		}()
	}
	if _, _, err := l.socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(fds...), nil); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return ours, nil
}

func (l *link) lost() bool {
	select {
	case <-l.gone:
		return true
	default:
		return false
	}
}

func (l *link) close() {
	_ = l.socket.CloseWrite()
	_ = l.socket.SetReadDeadline(time.Now().Add(patience))
	<-l.gone
}
