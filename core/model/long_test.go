package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

func runTurn(t testing.TB, protocol string, steps int) *scripted.Server {
	// Of the providers that speak Messages, this one needs no mark that moves.
	client, server := serve(t, `{"anthropic": {"api": "$URL", "protocol": "`+protocol+`", "factoryOptions": {"apiKey": "key"}}}`,
		scripted.Reply{Calls: []scripted.Call{{Name: "bash", Input: map[string]string{"command": "echo {{n}}"}}}, Repeat: steps})
	req := hello()
	req.Model, req.Tools = "anthropic/m", []model.Tool{{Name: "bash"}}
	for n := range steps {
		reply := complete(t, client, req)
		req.Messages = append(req.Messages, &reply.Message,
			&model.Message{Role: model.ToolResult, CallID: reply.Message.Calls[0].ID, Text: fmt.Sprint(n + 1)})
	}
	return server
}

func TestALongTurnKeepsItsConnectionAndItsPrefix(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		requests := runTurn(t, protocol, 200).Requests()
		var connections []string
		for i, request := range requests[1:] {
			connections = append(connections, request.From)
			before := string(requests[i].Body())
			if !strings.HasPrefix(string(request.Body()), strings.TrimRight(before, "]}")) {
				t.Fatalf("request %d does not start with the one before it", i+2)
			}
		}
		// A busy machine may lose one now and then.
		if n := len(slices.Compact(connections)); n > 20 {
			t.Errorf("200 steps used %d connections", n)
		}
	})
}

func BenchmarkTurnOf2000Steps(b *testing.B) {
	for _, protocol := range protocols {
		b.Run(protocol, func(b *testing.B) {
			for b.Loop() {
				runTurn(b, protocol, 2000)
			}
		})
	}
}

func BenchmarkReplyOf200KB(b *testing.B) {
	for _, protocol := range protocols {
		b.Run(protocol, func(b *testing.B) {
			client, _ := serve(b, speaking(protocol),
				scripted.Reply{Text: strings.Repeat("Some **words** here\n", 10_000), Chunk: 20, Repeat: scripted.Forever})
			for b.Loop() {
				complete(b, client, hello())
			}
		})
	}
}
