package scripted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Request is what the server received.
type Request struct {
	// URL is the path and the query.
	URL    string
	Header http.Header
	// From is the client's address, which tells connections apart.
	From string
	Time time.Time
	// Side is set when the request offered no tools.
	Side bool
	// Err is why the server refused the request, if it did.
	Err error

	// The body is the first shared bytes of base's, then tail. Keeping each whole
	// would take memory that grows with the square of a turn's length.
	base   *Request
	shared int
	tail   []byte
}

// Body returns the request's body.
func (r *Request) Body() []byte {
	body := make([]byte, r.shared+len(r.tail))
	for end := len(body); end > 0; r = r.base {
		copy(body[r.shared:end], r.tail)
		end = r.shared
	}
	return body
}

// A conversation is the last valid request, up to the end of its last message.
// The next request usually starts with the same bytes, which are not parsed again.
type conversation struct {
	request *Request
	prefix  []byte
	// tools is set if tools were offered within prefix.
	tools bool
	ids   map[string]bool
}

// A protocol is how the server reads requests and writes replies at one path.
type protocol struct {
	// list is the key of the conversation in the body, and standIn a valid first item for it.
	list, standIn string
	// settings, if set, checks what is outside the list.
	settings func(req *Request, body []byte) error
	// messages checks each item of the list, and returns what they say of calls.
	messages func(list []byte) ([]message, error)
	events   func(Reply) (content, end []string)
}

func protocolAt(path string) (protocol, bool) {
	const user = `{"role":"user","content":"."}`
	switch at := func(suffix string) bool { return strings.HasSuffix(path, suffix) }; {
	case at("/chat/completions"):
		return protocol{"messages", user, nil, chatMessages, chatEvents}, true
	case at("/messages"), at(":streamRawPredict"):
		return protocol{"messages", user, anthropicSettings, anthropicMessages, anthropicEvents}, true
	case at("/responses"):
		return protocol{"input", user, responsesSettings, responsesMessages, responsesEvents}, true
	case path == "/api/chat":
		return protocol{"messages", user, ollamaSettings, ollamaMessages, ollamaEvents}, true
	}
	return protocol{}, false
}

// A message makes calls, answers one, or does neither.
type message struct {
	calls    []sentCall
	isResult bool
	answers  string
}

type sentCall struct{ id, name, arguments string }

// read stores body in req and says what a strict provider would refuse in it.
func (s *Server) read(p protocol, req *Request, body []byte) error {
	c, unread, offset := &conversation{ids: map[string]bool{}}, body, 0
	req.tail = body
	if s.last != nil && s.last.request.URL == req.URL && bytes.HasPrefix(body, s.last.prefix) {
		c, s.last = s.last, nil
		req.base, req.shared, req.tail = c.request, len(c.prefix), bytes.Clone(body[len(c.prefix):])
		standIn := `{"` + p.list + `":[` + p.standIn
		unread, offset = append([]byte(standIn), req.tail...), req.shared-len(standIn)
	} else if p.settings != nil {
		if err := p.settings(req, body); err != nil {
			return err
		}
	}
	var fields struct {
		Tools           []json.RawMessage
		Messages, Input json.RawMessage
	}
	if err := json.Unmarshal(unread, &fields); err != nil {
		return fmt.Errorf("the body is not valid: %w", err)
	}
	req.Side = !c.tools && len(fields.Tools) == 0
	list := map[string][]byte{"messages": fields.Messages, "input": fields.Input}[p.list]
	messages, err := p.messages(list)
	if err != nil || len(messages) == 0 {
		return cmp.Or(err, errors.New(p.list+" must be a list of at least one message"))
	}
	if err := c.check(messages); err != nil {
		return err
	}
	start := bytes.Index(unread, list)
	c.tools = c.tools || (len(fields.Tools) > 0 && bytes.Contains(unread[:start], fields.Tools[0]))
	c.request, c.prefix = req, body[:offset+start+len(list)-1]
	if !req.Side || s.last == nil {
		s.last = c
	}
	return nil
}

// check holds for every protocol: each call has an id of its own, and its result right after it.
func (c *conversation) check(messages []message) error {
	var open []string
	for _, m := range messages {
		switch at := slices.Index(open, m.answers); {
		case m.isResult && at < 0:
			return fmt.Errorf("the result for %q follows no unanswered call with that id", m.answers)
		case m.isResult:
			open = slices.Delete(open, at, at+1)
		case len(open) > 0:
			return fmt.Errorf("call %q has no result right after it", open[0])
		}
		for _, call := range m.calls {
			switch {
			case call.id == "" || call.name == "":
				return errors.New("a call has no id or no name")
			case c.ids[call.id]:
				return fmt.Errorf("call id %q is used twice", call.id)
			case !json.Valid([]byte(call.arguments)):
				return fmt.Errorf("the arguments of call %q are not JSON", call.id)
			}
			c.ids[call.id], open = true, append(open, call.id)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %q has no result right after it", open[0])
	}
	return nil
}

// isPlain reports whether an id or a name has only letters, digits, _ and -, and at most 64.
func isPlain(s string) bool {
	return len(s) <= 64 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// decodeStrictly refuses fields that into does not have.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// Sign returns the signature that the server gives reasoning, and demands back with it.
func Sign(reasoning string) string {
	return fmt.Sprintf("signed-%x", crc32.ChecksumIEEE([]byte(reasoning)))
}
