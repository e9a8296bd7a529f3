package model

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// A Request is one call to a model.
type Request struct {
	// Model is a label, "provider/id".
	Model string `json:"model"`
	// Variant is the reasoning effort, or empty for the model's default.
	Variant  string     `json:"variant,omitempty"`
	System   string     `json:"system,omitempty"`
	Messages []*Message `json:"-"`
	Tools    []Tool     `json:"tools,omitempty"`
	// MaxTokens caps the reply. Zero leaves that to config or to the provider.
	MaxTokens int `json:"maxTokens,omitempty"`
	// Side marks a call that is no step of a turn, so that nobody watches it stream.
	Side bool `json:"side,omitempty"`
	// Key, if set, is sent in place of the provider's own.
	Key string `json:"-"`

	// OnDelta, if set, gets the reply piece by piece.
	OnDelta func(Delta) `json:"-"`
	// OnRetry, if set, is told before each wait. Deltas given so far are void.
	OnRetry func(Retry) `json:"-"`
	// BeforeSend, if set, may change each HTTP request or refuse it.
	BeforeSend func(context.Context, *Outgoing) error `json:"-"`
	// OnResponse, if set, is told when a response's headers arrive.
	OnResponse func(url string, status int, header http.Header) `json:"-"`

	conceded []Concession
}

// A Tool is what the model is told about something it may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// A Delta is the next piece of a reply's text or of its reasoning.
type Delta struct {
	Text      string `json:"text"`
	Reasoning bool   `json:"reasoning,omitempty"`
}

// A Retry announces another attempt at a request that failed.
type Retry struct {
	Attempt int
	Wait    time.Duration
	Cause   error
}

// Outgoing is an HTTP request about to leave for a provider.
type Outgoing struct {
	URL    string
	Header http.Header
	Body   []byte
}

// A Reply is a model's whole answer to one request.
type Reply struct {
	Message Message
	Usage   Usage
	// Cut says why the provider ended the reply early, such as "length". It is
	// empty when the model finished.
	Cut string
	// Warning is for the user, when the provider seems to have dropped part of the prompt.
	Warning string
}

// A Provider makes one attempt at a request. [Client] adds the retries.
type Provider interface {
	Stream(ctx context.Context, modelID string, req Request) (Reply, error)
}

// Info describes a model.
type Info struct {
	Label    string   `json:"label"`
	Provider string   `json:"provider"`
	ModelID  string   `json:"modelId"`
	Variants []string `json:"variants,omitempty"`
	// Context is the window in tokens, and zero when unknown.
	Context int `json:"context,omitempty"`
	// ContextSource says who gave the window, such as "config", "server" or "models.dev".
	ContextSource string `json:"contextSource,omitempty"`
	// OutputCap is the configured limit on a reply, in tokens, and zero without one.
	OutputCap int `json:"outputCap,omitempty"`
	// The rest is as in [Metadata], and zero when unknown.
	Output     int     `json:"output,omitempty"`
	InputCost  float64 `json:"inputCost,omitempty"`
	OutputCost float64 `json:"outputCost,omitempty"`
	Images     *bool   `json:"images,omitempty"`
	Tools      *bool   `json:"tools,omitempty"`
	Reasons    *bool   `json:"reasons,omitempty"`
	// Missing names the credentials that are not set. It is never nil.
	Missing []string `json:"missing"`
}
