package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"go.uber.org/goleak"
)

// leaked is the exit status of a run that left a goroutine behind.
const leaked = 99

// checkedMain is main as the tests run it. So each of them is a leak check too, of the
// surface that it drives, of the host and of all below that.
func checkedMain() {
	if address := os.Getenv("GLRS_TEST_PROBE"); address != "" {
		go probe(address)
	}
	status := execute()
	// Work that nobody waits for, such as reading ahead, gets time to end.
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if err := leaks(); err == nil {
			os.Exit(status)
		} else if time.Now().After(deadline) {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(leaked)
		}
	}
}

func leaks() (err error) {
	defer func() {
		// goleak cannot read a very deep stack, such as a compiler's at work.
		if unread := recover(); unread != nil {
			err = fmt.Errorf("%v", unread)
		}
	}()
	var lifelong []goleak.Option
	for _, function := range []string{
		"glrs/cmd/glrs.probe", "glrs/cmd/glrs.init.0.func1", "glrs/cmd/glrs.execute.func1", "glrs/cmd/glrs.whenReaderLeaves.func1",
		// A read of stdin cannot be called off.
		"glrs/cmd/glrs/internal/acp.readLine",
		"github.com/charmbracelet/ultraviolet.(*TerminalReader).StreamEvents",
		"github.com/charmbracelet/ultraviolet.(*TerminalReader).StreamEvents.func1",
		// A daemon may hold a command's output open.
		"glrs/core/shell.(*stream).read",
		// Connections are kept for the next request.
		"net/http.(*persistConn).readLoop", "net/http.(*persistConn).writeLoop",
	} {
		lifelong = append(lifelong, goleak.IgnoreAnyFunction(function))
	}
	return goleak.Find(lifelong...)
}

// vitals are what only the process itself can tell.
type vitals struct {
	Heap       int64
	Goroutines int
}

// probe connects to a test, and answers each byte from it with the vitals after a collection.
func probe(address string) {
	test, err := net.Dial("tcp", address)
	for err == nil {
		if _, err = test.Read(make([]byte, 1)); err == nil {
			runtime.GC()
			debug.FreeOSMemory()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			err = json.NewEncoder(test).Encode(vitals{int64(memory.HeapAlloc), runtime.NumGoroutine()})
		}
	}
}
