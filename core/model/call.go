package model

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
)

// NewCall builds a call from the arguments as a model wrote them. What is not
// a JSON object is never repaired: the call is marked broken.
func NewCall(id, tool string, arguments []byte) Call {
	call := Call{ID: id, Tool: cmp.Or(tool, "unnamed"), Input: json.RawMessage("{}")}
	// Compact, because the session log stores it so and a resume must send the same bytes.
	var input bytes.Buffer
	switch err := json.Compact(&input, arguments); {
	case tool == "":
		call.Broken = "the call names no tool"
	case len(bytes.TrimSpace(arguments)) == 0, input.String() == "null":
	case err != nil:
		call.Broken = "the arguments are not valid JSON: " + err.Error()
	case input.Bytes()[0] != '{':
		call.Broken = "the arguments are not a JSON object"
	default:
		call.Input = input.Bytes()
	}
	return call
}

// NewCallID makes up an id for a call that lacks one of its own.
func NewCallID() string { return "call_" + rand.Text()[:16] }
