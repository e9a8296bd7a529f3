//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"glrs/core/model/scripted"
)

type object = map[string]any

// A service is a glrs that serves a protocol.
type service struct {
	*exec.Cmd
	in      io.WriteCloser
	out     io.Reader
	started time.Time
}

func (t *trial) serve(ctx context.Context, args ...string) (*service, error) {
	line := t.commandLine(args)
	s := &service{Cmd: t.command(ctx, line[0], line[1:]...), started: time.Now()}
	// As on the other surfaces, since Linux shares the processor out by session.
	s.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var failures [2]error
	s.in, failures[0] = s.StdinPipe()
	s.out, failures[1] = s.StdoutPipe()
	return s, errors.Join(failures[0], failures[1], s.Start())
}

// figures are those from the start until now.
func (s *service) figures() figures { return usageSince(s.started, s.Process.Pid).figures() }

func (s *service) stop() {
	_ = s.Process.Signal(os.Interrupt)
	_ = s.Wait()
}

// overACP is an editor. It loads a stored conversation, which has all of it sent.
func overACP(ctx context.Context, t *trial, p prompt) (outcome, error) {
	s, err := t.serve(ctx, append(p.flags, "acp")...)
	if err != nil {
		return outcome{}, err
	}
	defer s.stop()
	var heard strings.Builder
	lines := bufio.NewReaderSize(s.out, 1<<20)
	call := func(method string, params object) (session string) {
		if err == nil {
			err = json.NewEncoder(s.in).Encode(object{"jsonrpc": "2.0", "id": method, "method": method, "params": params})
		}
		var answer struct {
			Result *struct{ SessionID string }
			Error  json.RawMessage
		}
		for err == nil {
			var line []byte
			// Updates are not decoded, so that the editor's own work is not timed.
			if line, err = lines.ReadBytes('\n'); err != nil || !bytes.Contains(line[:min(len(line), 64)], []byte(`"id":`)) {
				if method == "session/prompt" {
					heard.Write(line)
				}
			} else if err = json.Unmarshal(line, &answer); answer.Error != nil {
				err = fmt.Errorf("%s: %s", method, answer.Error)
			} else if answer.Result != nil {
				return answer.Result.SessionID
			}
		}
		return ""
	}
	call("initialize", object{"protocolVersion": 1})
	session, project := t.stored(), object{"cwd": t.repo, "mcpServers": []any{}}
	if p.resumed {
		project["sessionId"] = session
		call("session/load", project)
	} else {
		session = call("session/new", project)
	}
	call("session/prompt", object{"sessionId": session, "prompt": []object{{"type": "text", "text": cmp.Or(p.command, "go")}}})
	return outcome{figures: s.figures(), start: s.started, stdout: heard.String()}, err
}

// serveWeb starts the AG-UI server, and returns a way to run a thread until it has sent a text.
func (t *trial) serveWeb(ctx context.Context, flags []string) (s *service, run func(body object, want string) (string, error), err error) {
	if s, err = t.serve(ctx, append(flags, "api", "ag-ui", "--port", "0")...); err != nil {
		return nil, nil, err
	}
	var url, token string
	if _, err := fmt.Fscanf(s.out, "Serving AG-UI at %s\nBearer token: %s\n", &url, &token); err != nil {
		s.stop()
		return nil, nil, fmt.Errorf("it did not start: %w", err)
	}
	return s, func(body object, want string) (string, error) {
		encoded, _ := json.Marshal(body)
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(encoded))
		req.Header.Set("Authorization", "Bearer "+token)
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			return "", err
		}
		defer res.Body.Close()
		got, err := io.ReadAll(res.Body)
		if err == nil && (!bytes.Contains(got, []byte(want)) || !bytes.Contains(got, []byte("RUN_FINISHED"))) {
			err = fmt.Errorf("it did not send %s, but: %s", want, got[max(0, len(got)-500):])
		}
		return string(got), err
	}, nil
}

// overAGUI is a web client. It keeps the history itself, and sends all of it to a thread that has none.
func overAGUI(ctx context.Context, t *trial, p prompt) (outcome, error) {
	var messages []object
	if p.resumed {
		for n, e := range history(t.size) {
			message := object{"id": fmt.Sprint(n), "role": e.Type, "content": e.Text, "toolCallId": e.CallID}
			for _, call := range e.Calls {
				message["toolCalls"] = []object{{"id": call.ID, "function": object{"name": call.Tool, "arguments": string(call.Input)}}}
			}
			messages = append(messages, message)
		}
	}
	encoded, _ := json.Marshal(append(messages, object{"role": "user", "content": "go"}))
	s, run, err := t.serveWeb(ctx, p.flags)
	if err != nil {
		return outcome{}, err
	}
	defer s.stop()
	heard, err := run(object{"messages": json.RawMessage(encoded)}, "")
	return outcome{figures: s.figures(), start: s.started, stdout: heard}, err
}

// crowd has many threads each call a tool and then wait for their client, so
// that all are in the middle of a turn at once, and then stream an answer.
func crowd(call scripted.Call) task {
	return func(ctx context.Context, t *trial) (figures, error) {
		threads := t.size
		name := func(n int) string { return fmt.Sprintf("Visitor%05d", n) }
		for n := range threads {
			t.server.Add(
				scripted.Reply{Match: name(n), Calls: []scripted.Call{call, {ID: new("pick"), Name: "pick"}}},
				scripted.Reply{Match: name(n), Text: name(n) + markdown(4000), Chunk: 20})
		}
		s, run, err := t.serveWeb(ctx, nil)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		everyone := func(step func(n int, body object) (string, error)) (figures, error) {
			var running sync.WaitGroup
			failures := make([]error, threads)
			for n := range threads {
				body := object{
					"threadId": fmt.Sprint(name(n), s.started), "tools": []object{{"name": "pick"}},
					"messages": []object{{"role": "user", "content": name(n)}},
				}
				running.Go(func() { _, failures[n] = step(n, body) })
			}
			running.Wait()
			got := s.figures()
			got[memory] = mib(sharedOnce(s.Process.Pid))
			return got, cmp.Or(failures...)
		}
		waiting, err := everyone(func(_ int, body object) (string, error) { return run(body, "# A project") })
		if err != nil {
			return nil, err
		}
		done, err := everyone(func(n int, body object) (string, error) {
			body["messages"] = append(body["messages"].([]object), object{"role": "tool", "toolCallId": "pick", "content": name(n)})
			return run(body, name(n))
		})
		for _, request := range t.server.Requests() {
			if body := string(request.Body()); strings.Contains(body, "Visitor") {
				own := body[strings.Index(body, "Visitor"):][:len(name(0))]
				if strings.Count(body, "Visitor") != strings.Count(body, own) {
					return nil, errors.New("a request has the words of two threads")
				}
			}
		}
		done[memory] = max(done[memory], waiting[memory])
		return done, err
	}
}
