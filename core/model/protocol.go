package model

import (
	"cmp"
	"os/exec"
)

// The protocols, as config and extensions name them.
const (
	Chat      = "chat"
	Messages  = "messages"
	Ollama    = "ollama"
	Responses = "responses"
)

func protocols() []string { return []string{Chat, Messages, Ollama, Responses} }

// forModel settles how the row's provider is reached for one model. A protocol in config wins.
func (row providerRow) forModel(config ProviderConfig, modelID string) providerRow {
	own := config.Models[modelID]
	if row.route != nil {
		row.route(&row, modelID)
	}
	byType := own.ModelType
	if byType == "deepseek" {
		byType, row.chat = Chat, chatDialect{reasonedCalls: true}
	}
	row.protocol = cmp.Or(own.Protocol, byType, config.Protocol, row.protocol, Chat)
	if row.protocol == Messages && !row.messages.vertex {
		row.keyHeader = "X-Api-Key"
	}
	return row
}

// speaker returns the Provider that speaks the endpoint's protocol.
func (e *endpoint) speaker() Provider {
	switch e.row.protocol {
	case Messages:
		return messages{e.row.messages, e}
	case Ollama:
		return ollama{e}
	case Responses:
		return responses{e}
	}
	return chat{e.row.chat, e}
}

// connect makes the endpoint the target's provider. headers, if set, is an extension's way to sign in.
func (c *Client) connect(t *target, to *endpoint, config ProviderConfig, headers headerSource) {
	if to.row.protocol == Ollama {
		if window := ollamaWindow(config, t.ModelID, t.Context); window != t.Context {
			t.Context, t.metadata.Context, t.ContextSource = window, window, "numCtx"
		}
	}
	to.metadata, t.provider, t.Missing, t.alternates = t.metadata, to.speaker(), to.missing, to.row.alternates
	source := "the extension that provides " + to.id
	if command := to.row.keyCommand; command != nil && !to.hasKey {
		if _, err := exec.LookPath(command[0]); err == nil {
			headers, source, t.Missing = c.token.headers(command), "the account of "+command[0], []string{}
		}
	}
	if headers != nil {
		t.provider, to.hasKey, to.keySource = signed{t.provider, headers}, true, source
	}
}
