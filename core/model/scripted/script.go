package scripted

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"glrs/core/text"
)

// A Reply is one line of a script. In Text, Reasoning and calls, "{{n}}" stands
// for how many times the reply has been given, counting this one.
type Reply struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Finish replaces the finish reason, as in "length".
	Finish string `json:"finish,omitempty"`
	// Usage is by default a token for every four bytes.
	Usage *Usage `json:"usage,omitempty"`

	// Status or Body, if set, is answered in place of a stream.
	Status  int               `json:"status,omitempty"`
	Body    string            `json:"body,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Events, if set, are the stream's raw lines, and nothing is added to them.
	Events []string `json:"events,omitempty"`

	// Chunk is the most bytes in a delta. Zero sends each text whole.
	Chunk int `json:"chunk,omitempty"`
	// PaceMs is the time between events, and DelayMs the time before the response.
	PaceMs  float64 `json:"paceMs,omitempty"`
	DelayMs float64 `json:"delayMs,omitempty"`
	// Stall sends the content without its end, then hangs until the client leaves.
	Stall bool `json:"stall,omitempty"`

	// Repeat is how many requests the reply answers. Zero means one, and [Forever] all.
	Repeat int `json:"repeat,omitempty"`
	// When limits the reply to [Main] or [Side] requests.
	When string `json:"when,omitempty"`
	// Match limits the reply to requests whose body holds this text, as it stands in the JSON.
	Match string `json:"match,omitempty"`
}

// Values of [Reply.When] and [Reply.Repeat].
const (
	// Main requests offer tools.
	Main = "main"
	// Side requests offer none: ratings, summaries, titles.
	Side    = "side"
	Forever = -1
)

// A Call is a tool call in a reply.
type Call struct {
	// ID is by default unique on the server.
	ID    *string `json:"id,omitempty"`
	Name  string  `json:"name"`
	Input any     `json:"input,omitempty"`
	// Arguments, if set, is sent in place of Input and need not be JSON.
	Arguments *string `json:"arguments,omitempty"`
}

// Usage is the token count that a reply reports.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	Cached int `json:"cached"`
	// CacheWritten is reported only in Anthropic Messages.
	CacheWritten int `json:"cacheWritten,omitempty"`
}

// Parse reads a script of one JSON object per line. Empty lines and lines that start with # are skipped.
func Parse(script []byte) ([]Reply, error) {
	var replies []Reply
	for i, line := range bytes.Split(bytes.TrimPrefix(script, []byte("\ufeff")), []byte("\n")) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		var reply Reply
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields()
		decoder.UseNumber()
		switch err := decoder.Decode(&reply); {
		case err != nil:
			return nil, fmt.Errorf("script line %d: %w", i+1, err)
		case decoder.More():
			return nil, fmt.Errorf("script line %d: put each reply on a line of its own", i+1)
		case reply.When != "" && reply.When != Main && reply.When != Side:
			return nil, fmt.Errorf(`script line %d: "when" must be %q or %q`, i+1, Main, Side)
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

func (r *Reply) answers(req *Request, body []byte) bool {
	return (r.When == "" || (r.When == Side) == req.Side) && bytes.Contains(body, []byte(r.Match))
}

// filled returns the reply as it is given for the nth time, with every default spelled out.
func (r Reply) filled(n, request, requestSize int) Reply {
	fill := func(s string) string { return strings.ReplaceAll(s, "{{n}}", strconv.Itoa(n)) }
	r.Text, r.Reasoning = fill(r.Text), fill(r.Reasoning)
	size := len(r.Text) + len(r.Reasoning)
	calls := make([]Call, len(r.Calls))
	for i, call := range r.Calls {
		id, arguments := fmt.Sprintf("call_%d_%d", request, i+1), "{}"
		if call.ID != nil {
			id = *call.ID
		}
		if call.Arguments != nil {
			arguments = *call.Arguments
		} else if call.Input != nil {
			arguments = encode(call.Input)
		}
		calls[i] = Call{ID: new(fill(id)), Name: call.Name, Arguments: new(fill(arguments))}
		size += len(arguments)
	}
	r.Calls = calls
	if r.Usage == nil {
		r.Usage = &Usage{Input: requestSize / 4, Output: size/4 + 1}
	}
	return r
}

// pieces cuts s between characters into JSON strings of about size bytes.
func pieces(s string, size int) []string {
	var out []string
	for s != "" {
		n := len(s)
		if size > 0 {
			n = min(n, size)
		}
		for n < len(s) && !utf8.RuneStart(s[n]) {
			n++
		}
		out, s = append(out, encode(s[:n])), s[n:]
	}
	return out
}

type object = map[string]any

// namedEvent spells an event whose type stands both before its data and in it.
func namedEvent(kind string, fields object) string {
	fields["type"] = kind
	return "event: " + kind + "\ndata: " + encode(fields)
}

// encode panics on a value that has no JSON form, which is a mistake in a script written in Go.
func encode(value any) string {
	data, err := text.JSON(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
