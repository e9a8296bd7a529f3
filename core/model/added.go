package model

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Added is a provider that an extension adds, in place of any built-in one with
// its ID. It brings its own Provider, or declares the API of a known Protocol.
type Added struct {
	ID string
	// Models are those known by name. What config says of one wins.
	Models   map[string]Metadata
	Provider Provider

	API, Protocol string
	// Headers, if set, gives more of them for each request. After the server has
	// refused the credentials, it is asked once more with refused set.
	Headers func(ctx context.Context, refused bool) (map[string]string, error)
}

// Check says what is wrong with a declaration.
func (a Added) Check() error {
	if base, err := url.Parse(a.API); err != nil || !isHTTP(base) {
		return errors.New("api must be a URL such as https://example.com/v1")
	}
	if a.Protocol != "" && !slices.Contains(protocols(), a.Protocol) {
		return fmt.Errorf("protocol must be one of: %s (it is %q)", strings.Join(protocols(), ", "), a.Protocol)
	}
	return nil
}

func (a Added) row() providerRow {
	return providerRow{id: a.ID, api: a.API, protocol: a.Protocol}
}

// With returns a client that has these providers too, and shares c's connections.
func (c *Client) With(added []Added) *Client {
	with := *c
	with.added = added
	return &with
}

// find returns the added provider that a name stands for, or the zero value.
func (c *Client) find(names ...string) Added {
	for _, name := range names {
		if at := slices.IndexFunc(c.added, func(a Added) bool { return strings.EqualFold(a.ID, name) }); at >= 0 {
			return c.added[at]
		}
	}
	return Added{}
}

// signed is a Provider whose requests get their headers from a function.
type signed struct {
	Provider
	headers headerSource
}

type headerSource = func(ctx context.Context, refused bool) (map[string]string, error)

func (s signed) Stream(ctx context.Context, modelID string, req Request) (Reply, error) {
	next, refused := req.BeforeSend, false
	req.BeforeSend = func(ctx context.Context, out *Outgoing) error {
		headers, err := s.headers(ctx, refused)
		for name, value := range headers {
			out.Header.Set(name, value)
		}
		if err != nil || next == nil {
			return err
		}
		return next(ctx, out)
	}
	reply, err := s.Provider.Stream(ctx, modelID, req)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Class == Auth {
		refused = true
		return s.Provider.Stream(ctx, modelID, req)
	}
	return reply, err
}
