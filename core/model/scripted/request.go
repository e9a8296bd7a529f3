package scripted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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

type message struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// read stores body in req and says what a strict provider would refuse in it.
func (s *Server) read(req *Request, body []byte) error {
	c, unread, offset := &conversation{ids: map[string]bool{}}, body, 0
	req.tail = body
	if s.last != nil && bytes.HasPrefix(body, s.last.prefix) {
		c, s.last = s.last, nil
		req.base, req.shared, req.tail = c.request, len(c.prefix), bytes.Clone(body[len(c.prefix):])
		const standIn = `{"messages":[{"role":"user","content":""}`
		unread, offset = append([]byte(standIn), req.tail...), req.shared-len(standIn)
	}
	var fields struct {
		Tools    []json.RawMessage
		Messages json.RawMessage
	}
	if err := json.Unmarshal(unread, &fields); err != nil {
		return fmt.Errorf("the body is not valid: %w", err)
	}
	req.Side = !c.tools && len(fields.Tools) == 0
	if strings.Contains(req.URL, "/responses") {
		return nil
	}
	if err := c.check(fields.Messages); err != nil {
		return err
	}
	start := bytes.Index(unread, fields.Messages)
	c.tools = c.tools || (len(fields.Tools) > 0 && bytes.Contains(unread[:start], fields.Tools[0]))
	c.request, c.prefix = req, body[:offset+start+len(fields.Messages)-1]
	if !req.Side || s.last == nil {
		s.last = c
	}
	return nil
}

func (c *conversation) check(list json.RawMessage) error {
	var messages []message
	if err := json.Unmarshal(list, &messages); err != nil || len(messages) == 0 {
		return errors.Join(errors.New("messages must be a list of at least one message"), err)
	}
	var open []string
	for _, m := range messages {
		switch at := slices.Index(open, m.ToolCallID); {
		case m.Content == nil && len(m.ToolCalls) == 0:
			return fmt.Errorf("a %s message has no content", m.Role)
		case m.Role == "tool" && at < 0:
			return fmt.Errorf("the result for %q follows no unanswered call with that id", m.ToolCallID)
		case m.Role == "tool":
			open = slices.Delete(open, at, at+1)
		case len(open) > 0:
			return fmt.Errorf("call %q has no result right after it", open[0])
		}
		for _, call := range m.ToolCalls {
			switch {
			case call.ID == "" || call.Function.Name == "":
				return errors.New("a call has no id or no name")
			case c.ids[call.ID]:
				return fmt.Errorf("call id %q is used twice", call.ID)
			case !json.Valid([]byte(call.Function.Arguments)):
				return fmt.Errorf("the arguments of call %q are not JSON", call.ID)
			}
			c.ids[call.ID], open = true, append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %q has no result right after it", open[0])
	}
	return nil
}
