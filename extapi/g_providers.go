package extapi

import (
	"context"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"glrs/core/model"
	"glrs/extapi/internal/arg"
)

func providerMembers() group {
	return group{
		"provider": method(func(c call) any {
			return c.handle("dispose", c.suite.providers.claim(c, providerOf(c, c.arg(0, "provider").Object())))
		}),
		"redirect": method(func(c call) any {
			return c.handle("dispose", c.suite.redirects.add(c.extension, redirect{c.arg(0, "provider").Str(), c.arg(1, "api").Str()}))
		}),
		"secrets":       secretMembers(),
		"oauthCallback": method(oauthCallback),
	}
}

// A provider is one that an extension has added.
type provider struct{ model.Added }

func (p provider) key() string { return p.ID }

// A redirect is an address that an extension has given a provider.
type redirect struct{ provider, api string }

// models returns the client for every provider that the suite can reach. The
// config and the extensions can each be reloaded without the other.
func (s *suite) models() *model.Client {
	var added []model.Added
	for _, p := range s.providers.winners() {
		added = append(added, p.Added)
	}
	client := s.host.setup.Load().models.With(added)
	for _, r := range s.redirects.all() {
		client = client.Redirected(r.value.provider, r.value.api)
	}
	return client
}

func providerOf(c call, spec arg.Value) (p provider) {
	if p.ID = spec.Field("id").Str(); p.ID == "" || strings.ContainsAny(p.ID, "/ \t\n") {
		spec.Field("id").MustBe(fmt.Sprintf("one word, with no / (it is %q)", p.ID))
	}
	spec.Field("models").DecodeIfGiven(&p.Models)
	if spec.Field("api").Missing() {
		p.Provider = &sdkProvider{id: p.ID, create: c.function(spec.Field("create")), made: map[string]goja.Value{}}
		return p
	}
	p.API, p.Protocol = spec.Field("api").Str(), spec.Field("protocol").StrOr("")
	c.check(p.Check())
	if headers := spec.Field("headers"); !headers.Missing() {
		p.Headers = c.function(headers).headers
	}
	return p
}

// headers asks a declared provider for those of its next request.
func (f callback) headers(ctx context.Context, refused bool) (headers map[string]string, err error) {
	defer f.ext.host.clockOf(ctx).Run()()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err = f.patiently(ctx, func(result arg.Value) { result.DecodeIfGiven(&headers) }, func() goja.Value {
		about := f.ext.rt.Value(fields{"refused": refused}).(*goja.Object)
		_ = about.Set("signal", f.ext.rt.Signal(ctx))
		return about
	})
	if err != nil {
		return nil, f.ext.blame("no headers for the request", err)
	}
	return headers, nil
}
