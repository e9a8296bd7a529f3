package runtime

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/dop251/goja"
)

const maxRedirects = 20

// A request is what fetch sends. JavaScript spells its fields as Go does.
type request struct {
	URL, Method, Redirect string
	Headers               [][2]string
}

func (r *Runtime) httpGroup() group { return group{"send": r.send} }

// send gives a promise of the response's head, and of its body as a pipe.
func (r *Runtime) send(req request, body []byte, signal goja.Value) goja.Value {
	body = bytes.Clone(body)
	ctx, release := r.ContextOf(signal)
	return r.Async(func(context.Context) (any, error) {
		response, redirected, err := req.do(ctx, body)
		if err != nil {
			release()
			return nil, err
		}
		headers := [][2]string{}
		for name, values := range response.Header {
			for _, value := range values {
				headers = append(headers, [2]string{name, value})
			}
		}
		_, statusText, _ := strings.Cut(response.Status, " ")
		stream := newPipe(ctx, response.Body, nil, func() { release(); _ = response.Body.Close() })
		return func() goja.Value {
			return r.vm.NewArray(r.Value(map[string]any{
				"status": response.StatusCode, "statusText": statusText, "headers": headers,
				"url": response.Request.URL.String(), "redirected": redirected,
			}), r.nativeValue(stream))
		}, nil
	})
}

func (req request) do(ctx context.Context, body []byte) (_ *http.Response, redirected bool, _ error) {
	sent, err := http.NewRequestWithContext(ctx, req.Method, req.URL, bytes.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	for _, header := range req.Headers {
		sent.Header.Add(header[0], header[1])
	}
	sent.Header.Del("Accept-Encoding") // net/http decodes only what it asked for itself
	sent.Header.Set("Accept", cmp.Or(sent.Header.Get("Accept"), "*/*"))
	sent.Header.Set("User-Agent", cmp.Or(sent.Header.Get("User-Agent"), "glrs"))
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case req.Redirect == "manual":
			return http.ErrUseLastResponse
		case req.Redirect == "error":
			return errors.New("unexpected redirect")
		case len(via) > maxRedirects:
			return errors.New("too many redirects")
		}
		// net/http would pass credentials on to another port, scheme or subdomain.
		if next.URL.Host != sent.URL.Host || next.URL.Scheme != sent.URL.Scheme {
			next.Header.Del("Authorization")
			next.Header.Del("Cookie")
		}
		if sent.Header.Get("Referer") == "" {
			next.Header.Del("Referer")
		}
		redirected = true
		return nil
	}}
	response, err := client.Do(sent)
	return response, redirected, err
}
