package model

import (
	"cmp"
	"fmt"
)

const (
	bytesPerToken    = 4
	tokensPerMessage = 4
	tokensPerImage   = 1000
	// smallestWindow is just under the least that local servers load a model with.
	smallestWindow = 2000
)

// Estimate guesses the size of req in tokens.
func Estimate(req Request) int {
	size := len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	tokens := size / bytesPerToken
	for _, m := range req.Messages {
		tokens += m.Tokens()
	}
	return tokens
}

// Tokens guesses the size of m in tokens.
func (m *Message) Tokens() int {
	size := len(m.Text) + len(m.Reasoning)
	for i := range m.Calls {
		size += len(m.Calls[i].ID) + len(m.Calls[i].Tool) + len(m.Calls[i].Input)
	}
	return tokensPerMessage + size/bytesPerToken + len(m.Images)*tokensPerImage
}

// account completes the reply's usage and prices it.
func (t target) account(req Request, reply *Reply) {
	usage, sent := &reply.Usage, Estimate(req)
	if usage.Input == 0 {
		usage.Input, usage.Estimated = sent, true
		usage.Output = cmp.Or(usage.Output, reply.Message.Tokens())
	}
	for _, m := range req.Messages {
		sent -= len(m.Reasoning) / bytesPerToken // Many servers rightly leave it out.
	}
	if usage.Input >= smallestWindow && sent > 2*usage.Input {
		reply.Warning = fmt.Sprintf("%s read %d tokens of about %d sent, so it may have dropped "+
			"part of the conversation; raise the server's context size", t.Provider, usage.Input, sent)
	}
	if usage.Cost == 0 {
		price := t.metadata
		usage.Cost = (float64(usage.Input-usage.Cached-usage.CacheWritten)*price.InputCost +
			float64(usage.CacheWritten)*cmp.Or(price.CacheWriteCost, 1.25*price.InputCost) +
			float64(usage.Cached)*cmp.Or(price.CachedCost, price.InputCost) +
			float64(usage.Output)*price.OutputCost) / 1e6
	}
}

// Add counts another call in.
func (u *Usage) Add(more Usage) {
	u.Input += more.Input
	u.Output += more.Output
	u.Cached += more.Cached
	u.Cost += more.Cost
}
