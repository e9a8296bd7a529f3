package extapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/extapi/internal/aisdk"
	"glrs/extapi/internal/arg"
)

// fill gives req the model, the tools and the history as they are now.
func (t *turns) fill(ctx context.Context, req *model.Request) error {
	info, err := t.present().modelOf(t.child)
	if err != nil {
		return err
	}
	req.Model, req.Variant, req.Tools = info.Label, info.Variant, nil
	if t.child != nil {
		req.System = t.child.prompt
	} else {
		req.System, req.Variant = *t.system.Load(), cmp.Or(t.options.Role.Variant, info.Variant)
	}
	for _, offered := range onLoop(ctx, t.Host, (*suite).offered) {
		req.Tools = append(req.Tools, offered.Tool)
	}
	req.Messages = t.agent.Log().Messages()
	return nil
}

// send calls the model with the revised request.
func (s *suite) send(ctx context.Context, step int, req model.Request) (model.Reply, error) {
	if err := s.revise(ctx, step, &req); err != nil {
		return model.Reply{}, err
	}
	if childOf(ctx) != nil {
		return s.ask(ctx, req)
	}
	s.host.lastCall.Store(&modelCall{request: req})
	reply, err := s.ask(ctx, req)
	s.host.lastCall.Store(&modelCall{req, &reply, err})
	return reply, err
}

// revise lets the context handlers change what a model is to read of the history.
func (s *suite) revise(ctx context.Context, step int, req *model.Request) error {
	var given *lazyField
	err := s.consult(ctx, stepContext, func() any {
		given = s.lazily(childOf(ctx).sign(fields{"step": step}), "messages", func() any { return aisdk.Messages(req.Messages) })
		return given.payload
	}, func(result arg.Value) bool {
		if !result.IsArray() {
			result = result.Left("messages", given.touched)
		}
		if result.IsArray() {
			messages, system := aisdk.Read(result)
			req.Messages, req.System = session.Paired(messages), core.Paragraphs(req.System, system)
		}
		return false
	})
	return notSent(err)
}

// ask sends a request to its model, by way of the provider events. The clock
// stands still meanwhile, except for their handlers.
func (s *suite) ask(ctx context.Context, req model.Request) (model.Reply, error) {
	defer s.host.clockOf(ctx).Pause()()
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
	defer s.host.clockOf(ctx).Run()()
	var given *lazyField
	err := s.consult(ctx, beforeProviderRequest, func() any {
		given = s.lazily(childOf(ctx).sign(fields{"url": out.URL, "headers": flatten(out.Header)}), "body", func() any {
			if json.Valid(out.Body) {
				return json.RawMessage(out.Body)
			}
			return string(out.Body)
		})
		return given.payload
	}, func(result arg.Value) bool {
		mergeInto(out.Header, result.Left("headers", given.payload.Get("headers")))
		body := result.Left("body", given.touched)
		if result.IsObject() {
			mergeInto(out.Header, result.Field("headers"))
			if returned := result.Field("body"); !returned.Missing() {
				body = returned
			}
		}
		if body.IsString() {
			out.Body = []byte(body.Str())
		} else if !body.Missing() {
			out.Body = body.JSON()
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
func mergeInto(header http.Header, a arg.Value) {
	if a.Missing() {
		return
	}
	for _, name := range a.Keys() {
		value := a.Field(name)
		if strings.ContainsAny(value.StrOr(""), "\r\n\x00") {
			value.MustBe("one line of text")
		} else if !value.Missing() {
			header.Set(name, value.Str())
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
