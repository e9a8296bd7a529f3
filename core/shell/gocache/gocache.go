// Package gocache gives the go command a build cache in two layers, by way of its GOCACHEPROG
// protocol: one that it fills, over one that it only reads. So a confined build starts from what
// the user has built, and still cannot plant anything there.
package gocache

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

// Flag, followed by the folder below, has glrs serve as GOCACHEPROG.
const Flag = "--go-cache"

type request struct {
	ID       int64
	Command  string
	ActionID []byte
	BodySize int64
}

type response struct {
	ID            int64
	Err           string     `json:",omitempty"`
	KnownCommands []string   `json:",omitempty"`
	Miss          bool       `json:",omitempty"`
	OutputID      []byte     `json:",omitempty"`
	Size          int64      `json:",omitempty"`
	Time          *time.Time `json:",omitempty"`
	DiskPath      string     `json:",omitempty"`
}

// Serve answers one go command until in ends. Both folders have the layout of GOCACHE.
// One below that cannot be opened counts as empty.
func Serve(in io.Reader, out io.Writer, own, below string) error {
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	top, err := cache.Open(own)
	if err != nil {
		return err
	}
	layers := []*cache.Cache{top}
	if base, err := cache.Open(below); err == nil {
		layers = append(layers, base)
	}

	requests, responses := json.NewDecoder(bufio.NewReaderSize(in, 1<<16)), json.NewEncoder(out)
	answer := response{KnownCommands: []string{"get", "put", "close"}}
	for responses.Encode(answer) == nil {
		var asked request
		var body []byte
		err := requests.Decode(&asked)
		if err == nil && asked.BodySize > 0 {
			err = requests.Decode(&body)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		var id cache.ActionID
		copy(id[:], asked.ActionID)
		switch asked.Command {
		case "get":
			answer = get(layers, id)
		case "put":
			answer = put(top, id, body)
		default:
			_ = top.Trim() // what is old goes another day
			answer = response{}
		}
		answer.ID = asked.ID
	}
	return nil
}

func get(layers []*cache.Cache, id cache.ActionID) response {
	for _, layer := range layers {
		if path, entry, err := layer.GetFile(id); err == nil {
			return response{OutputID: entry.OutputID[:], Size: entry.Size, Time: &entry.Time, DiskPath: path}
		}
	}
	return response{Miss: true}
}

func put(layer *cache.Cache, id cache.ActionID, body []byte) response {
	output, _, err := layer.Put(id, bytes.NewReader(body))
	if err != nil {
		return response{Err: err.Error()}
	}
	return response{DiskPath: layer.OutputFile(output)}
}
