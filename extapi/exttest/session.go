package exttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/config"
	"glrs/core/files"
	"glrs/core/model"
	"glrs/core/model/scripted"
	log "glrs/core/session"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
	"glrs/runtime"
)

type setup struct {
	Files  map[string]string `json:"files"`
	Config map[string]any    `json:"config"`
	Flags  map[string]string `json:"flags"`
}

type result struct {
	Tool    string `json:"tool"`
	Content string `json:"content"`
	Failed  bool   `json:"failed"`
}

type exchange struct {
	Answer   string   `json:"answer"`
	Printed  string   `json:"printed"`
	Results  []result `json:"results"`
	Requests []string `json:"requests"`
	failure  error
}

// A session is the glrs that one test drives.
type session struct {
	Subject
	dir    string
	places config.Places
	model  *scripted.Server
	host   *extapi.Host
	flags  []extapi.Flag

	mu       sync.Mutex
	answers  []string
	shown    []string
	since    exchange // the last send
	requests int      // that earlier exchanges had
}

func newSession(subject Subject) (*session, error) {
	dir, err := os.MkdirTemp("", "glrs-test-")
	if err == nil {
		dir, err = files.Resolve(dir)
	}
	if err != nil {
		return nil, err
	}
	root, home := filepath.Join(dir, "project"), filepath.Join(dir, "home")
	return &session{Subject: subject, dir: dir, model: scripted.Start(), places: config.Places{
		Root: root, Cwd: root, Home: home, Cache: subject.Cache,
		Config: filepath.Join(home, "config"), Agents: filepath.Join(home, "agents"), Data: filepath.Join(home, "data"),
	}}, os.Mkdir(root, 0o700)
}

func (s *session) start(ctx context.Context, given setup) (err error) {
	for name, content := range given.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("files: %q is outside the project", name)
		}
		if err := files.Write(filepath.Join(s.places.Root, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	settings, providers := map[string]any{}, map[string]any{}
	maps.Copy(settings, given.Config)
	if own, ok := settings["providers"].(map[string]any); ok {
		providers = own
	}
	providers["scripted"], settings["providers"] = map[string]string{"api": s.model.URL}, providers
	data, _ := json.MarshalIndent(settings, "", "  ")
	if err := files.Write(filepath.Join(s.places.Config, "config.json"), data, 0o600); err != nil {
		return err
	}

	if s.host, err = s.load(ctx, extapi.Interactive); err != nil {
		return err
	}
	if _, chosen := given.Flags["approvals"]; !chosen {
		s.flags = append(s.flags, extapi.Flag{Name: "approvals", Value: "bypass"})
	}
	for _, name := range slices.Sorted(maps.Keys(given.Flags)) {
		if !slices.ContainsFunc(s.host.Flags(), func(spec extapi.FlagSpec) bool { return spec.Name == name }) {
			return fmt.Errorf("flags: no extension takes --%s", name)
		}
		s.flags = append(s.flags, extapi.Flag{Name: name, Value: given.Flags[name]})
	}
	return s.host.Start(ctx, s.flags)
}

// load returns a host with the subject loaded. The caller closes one that is not nil.
func (s *session) load(ctx context.Context, mode extapi.Mode) (*extapi.Host, error) {
	h, err := extapi.New(extapi.Options{
		Dir: s.places.Root, Places: &s.places, Mode: mode, Only: s.Entry, Trust: true, Model: "scripted/model",
	})
	if err != nil {
		return nil, err
	}
	h.Agent.Subscribe(s.observe)
	if err = h.Load(ctx, s); err == nil && !slices.ContainsFunc(h.Extensions(), func(e extapi.Loaded) bool { return e.Origin == s.Entry }) {
		err = fmt.Errorf("%s did not load", s.Name)
	}
	return h, err
}

func (s *session) close() (err error) {
	if s.host != nil {
		err = s.host.Close()
	}
	s.model.Close()
	return errors.Join(err, os.RemoveAll(s.dir))
}

// Ask gives the next scripted answer.
func (s *session) Ask(_ context.Context, q ui.Question) (*ui.Answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown = append(s.shown, "? "+q.Title); len(s.answers) == 0 {
		return nil, nil
	}
	answer := s.answers[0]
	s.answers = s.answers[1:]
	return &ui.Answer{Value: answer}, nil
}

func (s *session) observe(e core.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := e.(type) {
	case core.Printed:
		s.since.Printed += text.Plain(e.Lines)
		s.shown = append(s.shown, strings.TrimSuffix(text.Plain(e.Lines), "\n"))
	case core.Logged:
		if e.Type == log.Tool {
			s.since.Results = append(s.since.Results, result{e.Tool, e.Text, e.Failed})
		}
	case core.TurnEnded:
		if s.since.Answer = e.Text; e.Outcome == core.Failed {
			s.since.failure = fmt.Errorf("the turn failed: %s", e.Error)
		}
	}
}

func (s *session) note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = append(s.shown, line)
}

func (s *session) transcript() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.shown, "\n")
}

// take returns what has happened since it was last called.
func (s *session) take() (exchange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := s.since
	x.Printed, x.Results, x.Requests = strings.TrimSuffix(x.Printed, "\n"), append([]result{}, x.Results...), []string{}
	for _, request := range s.model.Requests()[s.requests:] {
		x.Requests = append(x.Requests, string(request.Body()))
	}
	s.since, s.requests = exchange{}, s.requests+len(x.Requests)
	return x, x.failure
}

func (s *session) subcommand(ctx context.Context, name string, args []string) (printed string, err error) {
	_, _ = s.take()
	h, err := s.load(ctx, extapi.CLI)
	if h != nil {
		defer h.Close()
	}
	if err != nil {
		return "", err
	}
	for _, sub := range h.Subcommands() {
		if sub.Name == name {
			err = sub.Run(ctx, s.flags, args)
			x, _ := s.take()
			return x.Printed, err
		}
	}
	return "", fmt.Errorf("there is no subcommand %q", name)
}

// bind makes the Session of test.d.ts.
func (s *session) bind(rt *runtime.Runtime) goja.Value {
	words := func(values []goja.Value) (words []string) {
		for _, value := range values {
			words = append(words, value.String())
		}
		return words
	}
	object := rt.VM().NewObject()
	_ = object.Set("root", s.places.Root)
	for name, method := range map[string]func(goja.FunctionCall) goja.Value{
		"reply": func(c goja.FunctionCall) goja.Value {
			for _, given := range c.Arguments {
				var reply scripted.Reply
				if goja.IsString(given) {
					reply.Text = given.String()
				} else {
					decode(rt, given, &reply)
				}
				s.model.Add(reply)
			}
			return goja.Undefined()
		},
		"answer": func(c goja.FunctionCall) goja.Value {
			answers := words(c.Arguments)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.answers = append(s.answers, answers...)
			return goja.Undefined()
		},
		"send": func(c goja.FunctionCall) goja.Value {
			line := c.Argument(0).String()
			return rt.Async(func(ctx context.Context) (any, error) {
				s.host.Submit(ctx, line, false)
				s.host.Agent.Wait()
				return s.take()
			})
		},
		"call": func(c goja.FunctionCall) goja.Value {
			input := json.RawMessage("{}")
			decode(rt, c.Argument(1), &input)
			call := model.NewCall(model.NewCallID(), c.Argument(0).String(), input)
			return rt.Async(func(ctx context.Context) (any, error) {
				r := s.host.CallTool(ctx, call)
				return result{call.Tool, r.Text, r.Failed}, nil
			})
		},
		"cli": func(c goja.FunctionCall) goja.Value {
			name, args := c.Argument(0).String(), words(c.Arguments[min(1, len(c.Arguments)):])
			return rt.Async(func(ctx context.Context) (any, error) { return s.subcommand(ctx, name, args) })
		},
	} {
		_ = object.Set(name, rt.Func(method))
	}
	return object
}
