package model

import (
	"encoding/json"
	"sync/atomic"

	"glrs/core/files"
)

// Role says who a message is from.
type Role string

// The roles of a conversation. The system prompt travels beside it, in [Request].
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is one item of a conversation, in no provider's format.
//
// Messages are shared by pointer and never change once built, so a protocol
// may keep its encoding of one for the next request.
type Message struct {
	Role   Role    `json:"-"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`

	// Model is the label of the model that wrote an assistant message.
	Model     string `json:"model,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Native is what Model's provider needs back unchanged, such as signed thinking.
	Native json.RawMessage `json:"native,omitempty"`
	// Conceded lists what had to change in the request before Model would answer it.
	Conceded []Concession `json:"conceded,omitempty"`

	// CallID and Tool name the call that a tool result answers.
	CallID string `json:"callId,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Failed bool   `json:"failed,omitempty"`

	encoded atomic.Value // of *encoding
}

// A Call is the model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Input is always a JSON object, so that history can be sent again.
	Input json.RawMessage `json:"input"`
	// Broken says why the model's arguments could not be read. Input is then
	// empty, and the call must not run.
	Broken string `json:"broken,omitempty"`
	// Native is what the provider needs back with this call, such as a thought signature.
	Native json.RawMessage `json:"native,omitempty"`
}

// An Image is a picture that the user attached or a tool returned.
type Image = files.Image

// Usage counts the tokens of one call or of many. Cached and CacheWritten are parts of Input.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	Cached int `json:"cached"`
	// CacheWritten is what the provider put in its cache, where it charges for that.
	CacheWritten int `json:"cacheWritten,omitempty"`
	// Cost is in dollars, and zero when the model has no known price.
	Cost float64 `json:"cost,omitempty"`
	// Estimated is set when the provider reported no counts.
	Estimated bool `json:"estimated,omitempty"`
}
