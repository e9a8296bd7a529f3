package extapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
)

// asideMembers use a model or a tool outside the steps of a turn.
func asideMembers() group {
	return group{"complete": method(complete), "call": method(callTool), "run": method(runAgent)}
}

// maxAsides bounds the side calls in flight, which is what ends a handler that
// sets itself off through one.
const maxAsides = 256

// aside runs a side call off the loop, until it ends or options.signal aborts it.
func (c call) aside(options arg, work func(ctx context.Context) (any, error)) any {
	ch := c.suite.child()
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		defer c.suite.asides.Add(-1)
		if c.suite.asides.Add(1) > maxAsides {
			return nil, fmt.Errorf("%s: %w", c.member, errTooManyAsides)
		}
		return work(ch.carry(ctx))
	})
}

var errTooManyAsides = fmt.Errorf("%d calls are under way at once; does a handler set itself off?", maxAsides)

func complete(c call) any {
	given := c.arg(0, "request").object()
	req := model.Request{Side: true, Model: given.field("model").strOr(""), Variant: given.field("variant").strOr("")}
	req.Messages, req.System = given.field("messages").messages()
	req.Messages, req.System = session.Paired(req.Messages), given.field("system").strOr(req.System)
	if prompt := given.field("prompt"); !prompt.missing() || len(req.Messages) == 0 {
		req.Messages = append(req.Messages, &model.Message{Role: model.User, Text: prompt.str()})
	}
	req.Key = given.field("apiKey").strOr("")
	given.field("maxTokens").decodeIfGiven(&req.MaxTokens)
	attended := c.suite.attended().child

	return c.aside(given, func(ctx context.Context) (any, error) {
		if req.Model == "" {
			active, err := c.suite.modelOf(attended)
			if err != nil {
				return nil, err
			}
			req.Model = active.Label
		}
		reply, err := c.suite.ask(ctx, req)
		if failure, ok := errors.AsType[*model.Error](err); ok {
			return nil, refusal{failure}
		} else if err != nil {
			return nil, err
		}
		c.host.spend(reply.Message.Model, reply.Usage)
		return struct {
			Text  string      `json:"text"`
			Usage model.Usage `json:"usage"`
			Model string      `json:"model"`
			Cut   string      `json:"cut,omitempty"`
		}{reply.Message.Text, reply.Usage, reply.Message.Model, reply.Cut}, nil
	})
}

// spend charges the session for a model call that was no step of its own.
func (h *Host) spend(label string, usage model.Usage) {
	spent := &session.Entry{Type: session.Spent, Usage: &usage}
	spent.Model = label
	h.Agent.Record(spent)
}

// A refusal is a provider's failure as extensions get it.
type refusal struct{ failure *model.Error }

func (r refusal) Error() string { return r.failure.Message }
func (r refusal) Unwrap() error { return r.failure }

// Properties go on the JavaScript error.
func (r refusal) Properties() fields {
	known := r.sizes()
	known["class"] = r.failure.Class
	if r.failure.Status > 0 {
		known["status"] = r.failure.Status
	}
	return known
}

// sizes are those that an overflow has told.
func (r refusal) sizes() fields {
	sizes := fields{"window": r.failure.Window, "tokens": r.failure.Prompt}
	maps.DeleteFunc(sizes, func(_ string, size any) bool { return size == 0 })
	return sizes
}

// ask sends a request to its model, by way of the provider events. The clock
// stands still meanwhile, except for their handlers.
func (s *suite) ask(ctx context.Context, req model.Request) (model.Reply, error) {
	defer s.host.clockOf(ctx).pause()()
	if err := s.withoutLostGuards(ctx, overRequests); err != nil {
		return model.Reply{}, err
	}
	if s.handled(beforeProviderRequest) {
		req.BeforeSend = s.beforeSend
	}
	if s.handled(afterProviderResponse) {
		req.OnResponse = func(url string, status int, header http.Header) {
			s.notify(afterProviderResponse, childOf(ctx).sign(fields{"url": url, "status": status, "headers": flatten(header)}))
		}
	}
	return s.models().Complete(ctx, req)
}

func (s *suite) beforeSend(ctx context.Context, out *model.Outgoing) error {
	defer s.host.clockOf(ctx).run()()
	var given *lazyField
	err := s.consult(ctx, beforeProviderRequest, func() any {
		given = s.lazily(childOf(ctx).sign(fields{"url": out.URL, "headers": flatten(out.Header)}), "body", func() any {
			if json.Valid(out.Body) {
				return json.RawMessage(out.Body)
			}
			return string(out.Body)
		})
		return given.payload
	}, func(result arg) bool {
		result.left("headers", given.payload.Get("headers")).mergeInto(out.Header)
		body := result.left("body", given.touched)
		if result.isObject() {
			result.field("headers").mergeInto(out.Header)
			if returned := result.field("body"); !returned.missing() {
				body = returned
			}
		}
		if body.isString() {
			out.Body = []byte(body.str())
		} else if !body.missing() {
			out.Body = body.json()
		}
		return false
	})
	return notSent(err)
}

func notSent(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errTooManyAsides):
		// Each level of the recursion would add its own words.
		return errTooManyAsides
	}
	return fmt.Errorf("the request was not sent: %w", err)
}

// mergeInto sets each header that the value has. Of two spellings of a name, the later wins.
func (a arg) mergeInto(header http.Header) {
	if a.missing() {
		return
	}
	for _, name := range a.object().Value.(*goja.Object).Keys() {
		value := a.field(name)
		if strings.ContainsAny(value.strOr(""), "\r\n\x00") {
			value.mustBe("one line of text")
		} else if !value.missing() {
			header.Set(name, value.str())
		}
	}
}

func flatten(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

func (c call) mustHaveGuards() {
	if c.host.present() != c.suite || !c.ready.Load() {
		c.check(errors.New("no tool runs until every extension, and so every guard, has loaded; call it from a handler or a command"))
	}
}

func callTool(c call) any {
	c.mustHaveGuards()
	input := json.RawMessage("{}")
	if given := c.arg(1, "input"); !given.missing() {
		input = given.object().json()
	}
	use := model.NewCall(model.NewCallID(), c.arg(0, "tool").str(), input)
	if use.Broken != "" {
		c.check(errors.New(use.Broken))
	}
	progress := c.arg(2, "options").field("onProgress").listener()
	dry := c.arg(2, "options").field("dryRun").truthy()
	return c.aside(c.arg(2, "options"), func(ctx context.Context) (any, error) {
		var result core.Result
		if dry {
			result = c.suite.judge(ctx, use)
		} else {
			result = c.suite.call(ctx, use, progress)
		}
		return struct {
			Content string          `json:"content"`
			Failed  bool            `json:"failed"`
			Data    json.RawMessage `json:"data,omitempty"`
			Images  []model.Image   `json:"images,omitempty"`
		}{result.Text, result.Failed, result.Data, result.Images}, nil
	})
}
