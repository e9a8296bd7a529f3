package model

import (
	"context"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// A chatDialect lists where a provider departs from common Chat Completions.
type chatDialect struct {
	// completionTokens names the output cap max_completion_tokens, not max_tokens.
	completionTokens bool
	// noStreamOptions is for providers that do not take the field.
	noStreamOptions bool
	// callID, if set, turns a call's id into one that the provider takes.
	callID func(string) string
	// signedCalls is for Gemini, which refuses a step's first call without a thought signature.
	signedCalls bool
	// reasonedCalls is for DeepSeek, which refuses calls without reasoning_content.
	reasonedCalls bool
	// cacheHeader names the header that sends a conversation to the machine that has it cached.
	cacheHeader string
	// mistral refuses fields that it does not know, has its own name for the seed, and takes a cache key.
	mistral bool
	// router is for OpenRouter, which takes the effort in an object and caches Claude only if asked.
	router bool
	// vertex puts the API under a path of its own, and a publisher before the model's id.
	vertex bool
}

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
	if key := req.cacheKey(); key != "" && c.cacheHeader != "" && x.header.Get(c.cacheHeader) == "" {
		x.header.Set(c.cacheHeader, key)
	}

	base := strings.TrimSuffix(x.address(), "/chat/completions")
	if c.vertex {
		base += "/endpoints/openapi"
	}
	stream, err := x.openAI(base).CreateChatCompletionStream(ctx, c.request(req))
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	var reply chatReply
	if err := x.gather(&reply.openReply, stream.RecvRaw, reply.add); err != nil {
		return Reply{}, err
	}
	return reply.whole(reply.kept())
}

// openAI returns a go-openai client that sends through x.
func (x *exchange) openAI(base string) *openai.Client {
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = base, x
	return openai.NewClientWithConfig(config)
}

// request is the part of the body that go-openai can express. It leaves out the
// model, by whose name go-openai would judge requests to servers it does not know.
func (c chat) request(req Request) openai.ChatCompletionRequest {
	var request openai.ChatCompletionRequest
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
func (c chat) fields(modelID string, req Request) object {
	fields := c.to.options.sampling()
	if c.vertex && !strings.Contains(modelID, "/") {
		modelID = "google/" + modelID
	}
	fields["model"] = modelID
	if len(req.Tools) > 0 {
		fields["tools"] = chatTools(req.Tools)
	}
	if c.mistral {
		delete(fields, "top_k")
		delete(fields, "seed")
		setIfGiven(fields, "random_seed", c.to.options.Seed)
		if key := req.cacheKey(); key != "" {
			fields["prompt_cache_key"] = key
		}
	}
	if c.router && strings.Contains(modelID, "anthropic/") && !req.Side {
		fields["cache_control"] = cachePoint()
	}
	switch {
	case req.Variant != "" && c.router:
		fields["reasoning"] = object{"effort": req.Variant}
	case req.Variant != "":
		fields["reasoning_effort"] = req.Variant
	}
	return fields
}

// sampling returns the options that are set, under their names in Chat Completions.
func (o RequestOptions) sampling() object {
	fields := object{}
	setIfGiven(fields, "temperature", o.Temperature)
	setIfGiven(fields, "top_p", o.TopP)
	setIfGiven(fields, "top_k", o.TopK)
	setIfGiven(fields, "presence_penalty", o.PresencePenalty)
	setIfGiven(fields, "frequency_penalty", o.FrequencyPenalty)
	setIfGiven(fields, "seed", o.Seed)
	setIfGiven(fields, "stop", o.StopSequences)
	return fields
}
