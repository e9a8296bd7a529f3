package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"strings"
)

// ollama speaks Ollama's own /api/chat, since its /v1 cannot set the context size.
type ollama struct{ to *endpoint }

// defaultNumCtx holds a working conversation and still fits a laptop.
const defaultNumCtx = 16384

// ollamaWindow is the context size to load a model with.
func ollamaWindow(config ProviderConfig, modelID string, trained int) int {
	asked := cmp.Or(config.Models[modelID].Metadata.Context, config.NumCtx, defaultNumCtx)
	return min(asked, cmp.Or(trained, asked))
}

func routeOllama(row *providerRow, _ string) { row.api = ollamaAddress() }

// ollamaAddress reads OLLAMA_HOST as Ollama does, with the scheme and the port optional.
func ollamaAddress() string {
	address := strings.Trim(os.Getenv("OLLAMA_HOST"), ` "'`)
	if strings.Contains(address, "://") {
		return address
	}
	u, err := url.Parse("http://" + address)
	if err != nil {
		return address
	}
	u.Host = net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "11434"))
	return u.String()
}

type ollamaMessage struct {
	Role     Role         `json:"role"`
	Content  string       `json:"content"`
	Thinking string       `json:"thinking,omitempty"`
	Images   [][]byte     `json:"images,omitempty"`
	Calls    []ollamaCall `json:"tool_calls,omitempty"`
	Tool     string       `json:"tool_name,omitempty"`
	CallID   string       `json:"tool_call_id,omitempty"`
}

type ollamaCall struct {
	ID       string         `json:"id,omitempty"`
	Function ollamaFunction `json:"function"`
}

type ollamaFunction struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (p ollama) Stream(ctx context.Context, modelID string, req Request) (Reply, error) {
	x := p.to.begin(ctx, req)
	defer x.end()
	history, err := appendHistory(systemMessage(req), Ollama, req, ollamaMessages)
	if err != nil {
		return Reply{}, err
	}
	x.fields, x.historyKey, x.history, x.jsonLines = p.fields(modelID, req), "messages", history, true

	root := x.address()
	for _, suffix := range []string{"/api/chat", "/api", "/v1"} {
		root = strings.TrimSuffix(root, suffix)
	}
	next, err := x.post(root+"/api/chat", nil)
	if err != nil {
		return Reply{}, err
	}
	var reply ollamaReply
	if err := x.gather(&reply.openReply, next, reply.add); err != nil {
		return Reply{}, err
	}
	return reply.whole(nil)
}

func (p ollama) fields(modelID string, req Request) object {
	options := p.to.options.sampling()
	options["num_ctx"] = p.to.metadata.Context
	if req.MaxTokens > 0 {
		options["num_predict"] = req.MaxTokens
	}
	// By default Ollama drops the oldest messages in silence. These make it report an overflow.
	fields := object{"model": modelID, "options": options, "truncate": false, "shift": false}
	switch {
	case req.Variant == "":
	case strings.Contains(modelID, "gpt-oss") && !req.thinkingOff():
		fields["think"] = req.Variant
	default: // Other models have no levels.
		fields["think"] = !req.thinkingOff()
	}
	if len(req.Tools) > 0 {
		fields["tools"] = chatTools(req.Tools)
	}
	return fields
}

func ollamaMessages(m *Message, label string) []any {
	out := ollamaMessage{Role: m.Role, Content: m.Text, Tool: m.Tool, CallID: m.CallID}
	for _, image := range m.Images {
		out.Images = append(out.Images, image.Data)
	}
	for _, call := range m.Calls {
		out.Calls = append(out.Calls, ollamaCall{call.ID, ollamaFunction{call.Tool, call.input()}})
	}
	switch {
	case m.silent():
		return nil
	case m.Role == ToolResult:
		out.Content = m.resultText()
	case m.Model == label:
		out.Thinking = m.Reasoning
	}
	return []any{out}
}

// An ollamaReply gathers lines into a reply.
type ollamaReply struct{ openReply }

func (r *ollamaReply) add(data []byte) error {
	var line struct {
		Message ollamaMessage
		Done    *bool
		Reason  string `json:"done_reason"`
		Input   int    `json:"prompt_eval_count"`
		Output  int    `json:"eval_count"`
	}
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	if line.Done == nil {
		return errForeign
	}
	r.think(line.Message.Thinking)
	r.say(line.Message.Content)
	for _, call := range line.Message.Calls {
		r.calls = append(r.calls, &openCall{id: call.ID, tool: call.Function.Name, arguments: call.Function.Arguments})
	}
	if *line.Done {
		r.finish, r.usage = cmp.Or(line.Reason, "stop"), Usage{Input: line.Input, Output: line.Output}
	}
	return nil
}
