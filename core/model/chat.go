package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// A chatDialect lists where a provider departs from common Chat Completions.
type chatDialect struct {
	// completionTokens names the output cap max_completion_tokens, not max_tokens.
	completionTokens bool
	// noStreamOptions is for providers that refuse the field and report usage anyway.
	noStreamOptions bool
	// shortCallIDs is for providers that take only ids of nine letters and digits.
	shortCallIDs bool
}

func (d chatDialect) protocol(to *endpoint) Provider { return chat{d, to} }

// chat speaks OpenAI Chat Completions.
type chat struct {
	chatDialect
	to *endpoint
}

func (c chat) Stream(ctx context.Context, modelID string, req Request) (Reply, error) {
	x := c.to.begin(ctx, req)
	defer x.end()
	history, err := c.history(req)
	if err != nil {
		return Reply{}, err
	}
	x.fields, x.historyKey, x.history = c.fields(modelID, req), "messages", history

	config := openai.DefaultConfig("")
	config.BaseURL = strings.TrimSuffix(c.to.address(), "/chat/completions")
	config.HTTPClient = x
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(ctx, c.request(req))
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	return c.read(x, stream)
}

// request is the part of the body that go-openai can express. It leaves out the
// model, by whose name go-openai would judge requests to servers it does not know.
func (c chat) request(req Request) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{ReasoningEffort: req.Variant}
	if c.completionTokens {
		request.MaxCompletionTokens = req.MaxTokens
	} else {
		request.MaxTokens = req.MaxTokens //nolint:staticcheck // Most servers know only this name.
	}
	if !c.noStreamOptions {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	return request
}

// fields is the rest of the body. go-openai would drop an option set to zero.
func (c chat) fields(modelID string, req Request) map[string]any {
	fields, options := map[string]any{"model": modelID}, c.to.options
	setIfGiven(fields, "temperature", options.Temperature)
	setIfGiven(fields, "top_p", options.TopP)
	setIfGiven(fields, "top_k", options.TopK)
	setIfGiven(fields, "presence_penalty", options.PresencePenalty)
	setIfGiven(fields, "frequency_penalty", options.FrequencyPenalty)
	setIfGiven(fields, "seed", options.Seed)
	setIfGiven(fields, "stop", options.StopSequences)
	if len(req.Tools) > 0 {
		fields["tools"] = chatTools(req.Tools)
	}
	return fields
}

func setIfGiven[T any](fields map[string]any, name string, value *T) {
	if value != nil {
		fields[name] = *value
	}
}

func (c chat) read(x *exchange, stream *openai.ChatCompletionStream) (Reply, error) {
	reply := chatReply{onDelta: x.request.OnDelta}
	for {
		data, err := stream.RecvRaw()
		if err != nil {
			if err = c.ending(x, &reply, err); err != nil {
				return Reply{}, err
			}
			return reply.whole()
		}
		var chunk chatChunk
		switch err := json.Unmarshal(data, &chunk); {
		case x.events.done && (err != nil || chunk.Choices == nil):
			return Reply{}, x.notAnAPI(data)
		case err != nil && reply.finish == "":
			return Reply{}, x.cutShort("a chunk cannot be read: " + err.Error())
		case err != nil:
			continue
		}
		if reply.add(&chunk); reply.finish != "" {
			x.expectEnd()
		}
	}
}

// ending judges how the stream ended. Either a finish reason or [DONE] makes a reply whole.
func (c chat) ending(x *exchange, reply *chatReply, err error) error {
	if _, refused := errors.AsType[*Error](err); refused {
		return err
	}
	switch closed := errors.Is(err, io.EOF); {
	case reply.finish == "model_context_window_exceeded":
		return x.refusal(http.StatusOK, nil, []byte(reply.finish))
	case reply.finish == "error", reply.finish == "network_error", reply.finish == "insufficient_system_resource":
		return x.cutShort("it ended with the reason " + reply.finish)
	case reply.finish != "":
		return nil
	case closed && reply.empty():
		// Some local servers say no more than this when the prompt does not fit.
		e := &Error{Class: Retryable, stubborn: true, Message: x.id + " sent an empty reply"}
		if Estimate(x.request) >= smallestWindow {
			e.ifPersistent = Overflow
			e.Message += ", which may mean that the conversation is over its context size"
		}
		return e
	case x.events.done:
		return nil
	case closed:
		return x.cutShort("the stream closed with no end marker")
	}
	return x.cutShort(err.Error())
}
