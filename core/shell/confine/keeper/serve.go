//go:build linux || darwin

package keeper

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"glrs/core/shell/process"
)

const control = 3

func init() {
	if len(os.Args) == 2 && os.Args[0] == Name {
		serve(os.Args[1])
		syscall.Exit(0)
	}
}

// A keeper starts shells, and collects every process that ends below it.
type keeper struct {
	Setup
	system

	mu      sync.Mutex
	running map[int]chan<- Reply
}

func serve(setup string) {
	// A descriptor that glrs inherited would be a way out.
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= control {
			syscall.CloseOnExec(fd)
		}
	}
	socket := os.NewFile(control, "control")
	defer socket.Close()

	k := &keeper{running: map[int]chan<- Reply{}}
	err := json.Unmarshal([]byte(setup), &k.Setup)
	if err == nil {
		err = k.prepare()
	}
	if err != nil {
		_ = json.NewEncoder(socket).Encode(Reply{Problem: err.Error()})
		return
	}
	_ = json.NewEncoder(socket).Encode(Reply{})

	// The other signals are caught so that a stray pkill does not end the keeper.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGCHLD, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		for range signals {
			k.collect()
		}
	}()
	for files := receive(); len(files) > 0; files = receive() {
		k.accept(files[0], files[1:])
	}
	k.mu.Lock()
	k.finish()
	_ = os.RemoveAll(k.Temp)
}

// receive returns the descriptors of the next command, or none once glrs has gone.
func receive() []*os.File {
	rights := make([]byte, syscall.CmsgSpace(4*4))
	_, n, _, _, err := syscall.Recvmsg(control, make([]byte, 1), rights, 0)
	if errors.Is(err, syscall.EINTR) {
		return receive()
	}
	messages, _ := syscall.ParseSocketControlMessage(rights[:n])
	if len(messages) == 0 {
		return nil
	}
	var files []*os.File
	fds, _ := syscall.ParseUnixRights(&messages[0])
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		files = append(files, os.NewFile(uintptr(fd), "command"))
	}
	return files
}

// accept starts one command, and sees it through in the background.
func (k *keeper) accept(socket *os.File, streams []*os.File) {
	var request Request
	var pid int
	ended := make(chan Reply, 1)
	incoming := json.NewDecoder(socket)
	err := incoming.Decode(&request)
	if err == nil {
		k.mu.Lock()
		if pid, err = k.start(&request, streams); err == nil {
			k.running[pid] = ended
		}
		k.mu.Unlock()
	}
	for _, stream := range streams {
		_ = stream.Close()
	}
	if err != nil {
		reply := Reply{Problem: err.Error()}
		if failed, ok := errors.AsType[startError](err); ok {
			reply = Reply{Errno: failed.Errno}
		}
		_ = json.NewEncoder(socket).Encode(reply)
		_ = socket.Close()
		return
	}
	go func() { _ = json.NewEncoder(socket).Encode(<-ended) }()
	go func() {
		defer socket.Close()
		for stop := (Stop{}); incoming.Decode(&stop) == nil; {
			if stop.Force {
				process.Kill(pid)
			} else {
				process.Terminate(pid)
			}
		}
	}()
}

// A startError is the fault of the program, and not of its confinement.
type startError struct{ syscall.Errno }

// spawn starts the program as a child of the calling thread, whose limits it inherits.
func spawn(request *Request, streams []*os.File) (int, error) {
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return 0, err
	}
	defer stdin.Close()
	streams = append(streams, stdin)
	pid, err := syscall.ForkExec(request.Path, request.Args, &syscall.ProcAttr{
		Dir: request.Dir, Env: request.Env, Sys: process.OwnSession(),
		Files: []uintptr{streams[2].Fd(), streams[0].Fd(), streams[1].Fd()},
	})
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = startError{errno}
	}
	return pid, err
}

// collect reaps what has ended, and answers for the shells among it.
func (k *keeper) collect() {
	k.mu.Lock()
	defer k.mu.Unlock()
	codes, swept := map[int]int{}, false
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			apart := k.handOut(pid == 0)
			for pid, code := range codes {
				k.running[pid] <- Reply{Code: code, Swept: swept, Apart: apart}
				delete(k.running, pid)
			}
			return
		}
		if _, ok := k.running[pid]; ok {
			codes[pid] = process.ExitCode(status)
			swept = len(codes) == len(k.running) && k.idle()
		}
	}
}
