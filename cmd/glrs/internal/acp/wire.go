package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	// maxMessage is the longest line that the SDK reads. A longer one would end the connection.
	maxMessage = 10<<20 - 1
	// lastAnswers is how long requests under way have, once the editor has stopped sending.
	lastAnswers = 3 * time.Second
)

// A wire lies between the editor and the SDK. It answers the lines that are no
// messages, which the SDK would pass over in silence, and knows which requests are unanswered.
type wire struct {
	// sound gives the SDK the lines that are messages.
	sound *io.PipeReader
	pass  *io.PipeWriter

	writing sync.Mutex
	out     io.Writer

	unanswered sync.WaitGroup
}

type envelope struct {
	Version string            `json:"jsonrpc"`
	ID      *json.RawMessage  `json:"id"`
	Method  string            `json:"method,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

func newWire(out io.Writer) *wire {
	w := &wire{out: out}
	w.sound, w.pass = io.Pipe()
	return w
}

// hangUp ends the connection, as the end of the editor's input does.
func (w *wire) hangUp() { _ = w.pass.Close() }

// sift reads the editor's lines to their end.
func (w *wire) sift(in io.Reader) {
	defer w.hangUp()
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(lines)
		if line = bytes.TrimPrefix(line, []byte("\ufeff")); len(bytes.TrimSpace(line)) > 0 {
			w.check(line)
		}
		if err != nil {
			return
		}
	}
}

// readLine returns the next line, or just enough of it to show that it is too long.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = lines.ReadSlice('\n'); len(line) <= maxMessage {
			line = append(line, part...)
		}
	}
	return line, err
}

func (w *wire) check(line []byte) {
	const parseError, invalidRequest = -32700, -32600
	if len(line) > maxMessage {
		w.refuse(leadingID(line), invalidRequest, "the message is over 10 MiB; attach less")
		return
	}
	var m envelope
	err := json.Unmarshal(line, &m)
	switch _, malformed := errors.AsType[*json.SyntaxError](err); {
	case malformed:
		w.refuse(nil, parseError, fmt.Sprintf("the line is not JSON: %v", err))
	case err != nil || m.Version != "2.0" || m.ID == nil && m.Method == "":
		w.refuse(m.ID, invalidRequest, `a message is one JSON object, with "jsonrpc": "2.0" and a method or an id`)
	default:
		if m.ID != nil && m.Method != "" {
			w.unanswered.Add(1)
		}
		_, _ = w.pass.Write(line) // it fails only after hangUp
	}
}

// leadingID returns the id of a message that was cut off, if it came before the cut.
func leadingID(start []byte) *json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(start))
	for _, err := decoder.Token(); err == nil; {
		var value json.RawMessage
		key, _ := decoder.Token()
		if err = decoder.Decode(&value); err == nil && key == "id" {
			return &value
		}
	}
	return nil
}

func (w *wire) refuse(id *json.RawMessage, code int, why string) {
	line, _ := json.Marshal(envelope{Version: "2.0", ID: id, Error: sdk.NewRequestError(code, why, nil)})
	_, _ = w.send(append(line, '\n'))
}

// Write takes one message from the SDK.
func (w *wire) Write(line []byte) (int, error) {
	var m envelope
	if bytes.HasPrefix(line, []byte(`{"jsonrpc":"2.0","id":`)) && json.Unmarshal(line, &m) == nil && m.Method == "" {
		defer w.unanswered.Done()
	}
	return w.send(line)
}

func (w *wire) send(line []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	n, err := w.out.Write(line)
	if err != nil {
		w.hangUp()
	}
	return n, err
}

// drain waits for the answers that are still due.
func (w *wire) drain() {
	answered := make(chan struct{})
	go func() {
		w.unanswered.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(lastAnswers):
	}
}
