package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"

	"glrs/core/text"
)

var errStalled = errors.New("stalled")

// An exchange is one attempt at a request, and the HTTP layer under a
// protocol's SDK. It adds what SDKs lack: fields unknown to their structs, a
// history encoded beforehand, the request's hooks, an idle timeout, and errors
// that are classified and hold no key.
type exchange struct {
	*endpoint
	request Request
	// fields are laid over the body that the SDK wrote, and the user's over them.
	fields object
	// nested gives the place of each of the user's fields that belongs inside another.
	nested map[string][2]string
	// jsonLines says that the reply has an object on each line, in place of events.
	jsonLines bool
	// history is the encoded list that goes last in the body, under historyKey.
	historyKey string
	history    [][]byte

	ctx     context.Context
	cancel  context.CancelCauseFunc
	watch   *time.Timer
	silence time.Duration
	secrets []string
	events  *events
}

// begin starts an exchange. The caller must call end.
func (e *endpoint) begin(ctx context.Context, req Request) *exchange {
	x := &exchange{endpoint: e, request: req, silence: e.idle}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	return x
}

func (x *exchange) end() {
	if x.events != nil && x.events.done {
		// A connection is reused only if its response was read to the end.
		x.watch.Reset(50 * time.Millisecond)
		_, _ = io.Copy(io.Discard, x.events.body)
	}
	if x.watch != nil {
		x.watch.Stop()
	}
	if x.events != nil {
		_ = x.events.body.Close()
	}
	x.cancel(nil)
}

// expectEnd stops a server that has finished its reply from holding the stream open.
func (x *exchange) expectEnd() { x.silence = min(x.silence, 2*time.Second) }

// Do sends the SDK's request. It returns a clean stream of events, or an error.
func (x *exchange) Do(draft *http.Request) (*http.Response, error) {
	req, err := x.outgoing(draft)
	if err != nil {
		return nil, err
	}
	x.secrets = secretsOf(req)
	x.watch = time.AfterFunc(x.silence, func() { x.cancel(errStalled) })
	resp, err := x.http.Do(req)
	if err != nil {
		return nil, x.unreachable(err)
	}
	x.events = newEvents(x, resp)
	if x.request.OnResponse != nil {
		x.request.OnResponse(req.URL.String(), resp.StatusCode, resp.Header)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		return nil, x.refusal(resp.StatusCode, resp.Header, body)
	}
	resp.Body = io.NopCloser(x.events)
	return resp, nil
}

// post starts a request that no SDK drafts, and returns a function that gives the data of each event.
func (x *exchange) post(address string, header http.Header) (func() ([]byte, error), error) {
	draft, err := http.NewRequestWithContext(x.ctx, http.MethodPost, address, strings.NewReader(`{"stream":true}`))
	if err != nil {
		return nil, fmt.Errorf("address the request to %s: %w", x.id, err)
	}
	draft.Header.Set("Content-Type", "application/json")
	maps.Copy(draft.Header, header)
	resp, err := x.Do(draft) //nolint:bodyclose // end closes it.
	if err != nil {
		return nil, err
	}
	decoder := ssestream.NewDecoder(resp)
	return func() ([]byte, error) {
		if !decoder.Next() {
			return nil, cmp.Or(decoder.Err(), io.EOF)
		}
		return decoder.Event().Data, nil
	}, nil
}

// outgoing completes the SDK's request, and lets the hook change it.
func (x *exchange) outgoing(draft *http.Request) (*http.Request, error) {
	sent, err := x.body(draft.Body)
	if err != nil {
		return nil, fmt.Errorf("encode the request to %s: %w", x.id, err)
	}
	draft.URL.User, draft.URL.RawQuery = x.base.User, x.base.RawQuery
	maps.Copy(draft.Header, x.header)
	out := &Outgoing{URL: draft.URL.String(), Header: draft.Header}
	if x.request.BeforeSend != nil {
		out.Body = sent.whole()
		if err := x.request.BeforeSend(x.ctx, out); err != nil {
			return nil, refusedByHook{err}
		}
		sent = body{head: out.Body}
	}
	req, err := http.NewRequestWithContext(x.ctx, draft.Method, out.URL, sent.open())
	if err != nil {
		return nil, x.unreachable(err)
	}
	req.Header, req.ContentLength = out.Header, sent.size()
	req.GetBody = func() (io.ReadCloser, error) { return sent.open(), nil }
	return req, nil
}

// refusedByHook keeps a hook's error from being retried, whatever it wraps.
type refusedByHook struct{ error }

func (x *exchange) body(draft io.Reader) (body, error) {
	var fields map[string]any
	if err := json.NewDecoder(draft).Decode(&fields); err != nil {
		return body{}, err
	}
	maps.Copy(fields, x.fields)
	for _, name := range slices.Sorted(maps.Keys(x.endpoint.fields)) {
		x.overlay(fields, name, x.endpoint.fields[name])
	}
	delete(fields, x.historyKey)
	head, err := text.JSON(fields)
	if err != nil {
		return body{}, err
	}
	return body{head: fmt.Appendf(head[:len(head)-1], `,%q:[`, x.historyKey), items: x.history, tail: []byte("]}")}, nil
}

// overlay sets one of the user's fields. An object adds to the one that is there, and null removes.
func (x *exchange) overlay(fields object, name string, value json.RawMessage) {
	if place, ok := x.nested[name]; ok {
		name, value = place[0], fmt.Appendf(nil, "{%q:%s}", place[1], value)
	}
	var members map[string]json.RawMessage
	switch inner, _ := fields[name].(object); {
	case name == "model" || name == "tools" || name == "stream":
	case string(value) == "null":
		delete(fields, name)
	case (inner != nil || name == "thinking") && json.Unmarshal(value, &members) == nil:
		merged := object{}
		maps.Copy(merged, inner)
		for member, value := range members {
			merged[snakeCase(member)] = value
		}
		fields[name] = merged
	default:
		fields[name] = value
	}
}

// stayWithProvider follows only redirects that keep the request whole and on
// the same server, since both the key and the conversation would go along.
func stayWithProvider(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 5 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// refusal explains an error status, or an error inside a stream.
func (x *exchange) refusal(status int, header http.Header, body []byte) *Error {
	e := Classify(status, header, x.redact(string(body)))
	e.asked = x.request.MaxTokens
	lead, advice := fmt.Sprintf("%s answered %d", x.id, e.Status), ""
	if status == http.StatusOK {
		lead = x.id + " reported an error"
	}
	switch {
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		e.Message = "a redirect to " + x.redact(header.Get("Location"))
		advice = "If you trust that address, set providers." + x.id + ".api to its base URL"
	case e.Class == Auth && !x.hasKey:
		advice = "Set " + x.keySource + ", or save a key with `glrs init`"
	case e.Class == Auth:
		advice = "Check the key in " + x.keySource
	case e.Class == Quota:
		advice = "Check your plan with the provider, or switch model"
	case e.Class == OutputCap:
		advice = "Lower providers." + x.id + ".requestOptions.maxOutputTokens"
	case e.Class == Fatal && isHTML(string(body)), status == http.StatusMethodNotAllowed:
		advice = x.checkAddress()
	case strings.Contains(e.words, "does not support tools"):
		advice = "Choose a model that can call tools"
	case x.row.protocol == Ollama && (e.Class == Overflow || strings.Contains(e.words, "memory")):
		advice = fmt.Sprintf("The context size is %d (providers.%s.numCtx)", x.metadata.Context, x.id)
	case x.row.protocol == Ollama && status == http.StatusNotFound && strings.Contains(e.words, "model"):
		advice = fmt.Sprintf("Check the model's name, or run `ollama pull %s`", x.fields["model"])
	case status == http.StatusNotFound && x.row.protocol != Chat && !strings.Contains(e.words, "model"):
		advice = x.checkAddress() + `. If the server speaks only Chat Completions, set providers.` + x.id + `.protocol to "chat"`
	case status == http.StatusNotFound:
		advice = "Check the model's name. " + x.checkAddress()
	}
	e.Message = lead + ": " + e.Message
	if advice != "" {
		e.Message = strings.TrimSuffix(e.Message, ".") + ". " + advice
	}
	return e
}

func (x *exchange) checkAddress() string {
	return fmt.Sprintf("Check that %s is the API's base URL, which often ends in /v1 (providers.%s.api)", x.address(), x.id)
}

// notAnAPI explains a successful response that is no model's reply.
func (x *exchange) notAnAPI(body []byte) *Error {
	reason, _ := readFailure(x.redact(string(body)))
	return &Error{Class: Fatal, Status: http.StatusOK,
		Message: fmt.Sprintf("%s sent no model's reply but: %s. %s", x.id, reason, x.checkAddress())}
}

// unreachable explains a request that got no response.
func (x *exchange) unreachable(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	e := &Error{Class: Retryable, stubborn: true, Message: fmt.Sprintf(
		"cannot reach %s at %s: %s. Check that the server is up and that providers.%[1]s.api is right",
		x.id, x.address(), x.redact(err.Error()))}
	if x.row.start != "" {
		e.Message += ". To start it: " + x.row.start
	}
	op, _ := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case badCertificate:
		e.Class = Fatal
	case x.ctx.Err() != nil, errors.Is(err, io.EOF), op != nil && (op.Op == "read" || op.Op == "write"):
		return x.cutShort(err.Error())
	}
	return e
}

// cutShort explains a reply that stopped before its end.
func (x *exchange) cutShort(reason string) *Error {
	if errors.Is(context.Cause(x.ctx), errStalled) {
		return &Error{Class: Retryable, stubborn: true, Message: fmt.Sprintf(
			"%s sent nothing for %s. If the model is only slow, raise providers.%[1]s.idleTimeoutMs", x.id, x.silence)}
	}
	return &Error{Class: Retryable, Message: fmt.Sprintf("the reply from %s was cut short: %s", x.id, x.redact(reason))}
}

// secretsOf lists the values in req that a server must not be able to echo into an error.
func secretsOf(req *http.Request) []string {
	password, _ := req.URL.User.Password()
	secrets := []string{password}
	for name, values := range req.Header {
		if !slices.Contains([]string{"Accept", "Anthropic-Version", "Cache-Control", "Connection", "Content-Type", "User-Agent"}, name) {
			for _, value := range values {
				secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
			}
		}
	}
	for _, values := range req.URL.Query() {
		secrets = append(secrets, values...)
	}
	// Shorter values are placeholders, and hiding them would garble ordinary words.
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 6 })
}

func (x *exchange) redact(s string) string {
	for _, secret := range x.secrets {
		s = strings.ReplaceAll(s, secret, "[hidden]")
	}
	return s
}
