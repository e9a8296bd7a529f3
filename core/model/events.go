package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// These bound what a server may send, so that a runaway one cannot fill memory.
const (
	maxResponse = 256 << 20
	maxLine     = 16 << 20
)

// A long reply trickles in token by token, and waking for each costs more than
// handling it. So from gatherAfter on, a reader that is ahead lets some gather.
const (
	gatherAfter = time.Second
	gatherFor   = 40 * time.Millisecond
)

// events is a response as an SDK can safely read it: well-formed server-sent
// events, with no keep-alives. An error in the stream becomes the error of Read,
// and a plain JSON response becomes one event. Events lose their names, which
// every protocol repeats in the data.
type events struct {
	x     *exchange
	body  io.ReadCloser
	lines *bufio.Scanner
	size  int
	ready bytes.Buffer
	// name is the type of the event being read.
	name string
	// stray is the text that came outside any event, before the first one.
	stray   []byte
	started bool
	// done is set once the server has marked the end of the stream.
	done bool
	// waited says that the last read found nothing there yet.
	waited bool
	began  time.Time
}

func newEvents(x *exchange, resp *http.Response) *events {
	e := &events{x: x, body: resp.Body, began: time.Now()}
	e.lines = bufio.NewScanner(readerFunc(e.receive))
	e.lines.Buffer(make([]byte, 16<<10), maxLine)
	return e
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// receive times only the wait for the server, not the time that callbacks take.
func (e *events) receive(p []byte) (int, error) {
	if e.waited && time.Since(e.began) > gatherAfter {
		time.Sleep(gatherFor)
	}
	e.x.watch.Reset(e.x.silence)
	defer e.x.watch.Stop()
	start := time.Now()
	n, err := e.body.Read(p)
	e.waited = time.Since(start) > time.Millisecond
	if e.size += n; e.size >= maxResponse {
		return 0, bufio.ErrTooLong
	}
	return n, err
}

func (e *events) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 {
		if err := e.next(); err != nil {
			return 0, err
		}
	}
	return e.ready.Read(p)
}

func (e *events) next() error {
	// At the limit, the scanner still gives out the part of a line that it holds.
	if !e.lines.Scan() || errors.Is(e.lines.Err(), bufio.ErrTooLong) {
		return e.finish()
	}
	line := bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff"))
	if e.x.jsonLines && bytes.HasPrefix(line, []byte("{")) {
		return e.emit(line)
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "", "id", "retry":
	case "event":
		e.name = string(value)
	case "error":
		return e.x.refusal(http.StatusOK, nil, value)
	case "data":
		return e.emit(value)
	default:
		if !e.started {
			e.stray = append(append(e.stray, line...), '\n')
		}
	}
	return nil
}

func (e *events) emit(data []byte) error {
	name := e.name
	e.name = ""
	switch {
	case len(data) == 0, name == "ping":
		return nil
	case name == "error", holdsError(data):
		return e.x.refusal(http.StatusOK, nil, data)
	}
	e.started, e.done = true, string(data) == "[DONE]"
	e.ready.WriteString("data: ")
	// go-openai takes any chunk that opens with this key for an error, even a null one.
	if rest, ok := bytes.CutPrefix(data, []byte(`{"error":`)); ok {
		e.ready.WriteString(`{ "error":`)
		data = rest
	}
	e.ready.Write(data)
	e.ready.WriteString("\n\n")
	return nil
}

func (e *events) finish() error {
	switch err := e.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{Class: Fatal, Message: fmt.Sprintf(
			"%s sent more than %d MiB in one line or %d MiB in all", e.x.id, maxLine>>20, maxResponse>>20)}
	case err != nil:
		return err
	case e.started || len(e.stray) == 0:
		return io.EOF
	}
	var whole bytes.Buffer
	if json.Compact(&whole, e.stray) != nil {
		return e.x.notAnAPI(e.stray)
	}
	err := e.emit(whole.Bytes())
	e.done = true
	return err
}

func holdsError(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	var probe struct {
		Error        any
		Object, Type string
		Choices      []struct{ Error any }
	}
	if json.Unmarshal(bytes.Trim(data, "[]"), &probe) != nil {
		return false
	}
	return (probe.Error != nil && probe.Error != "") || probe.Object == "error" || probe.Type == "error" ||
		(len(probe.Choices) > 0 && probe.Choices[0].Error != nil)
}
