package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAnswerPastALimitIsNamed(t *testing.T) {
	// The server answers the handshake and the listing, and then the call with the file "answer".
	const server = `answer() { read -r line; id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,"result":' "${id%%,*}"; "$@"; echo }; }
		answer printf '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s"}}'; read -r line
		answer printf '{"tools":[]}'; answer cat answer; read -r line`
	for want, answer := range map[string]string{
		"over 32 MiB":           `"` + strings.Repeat("x", maxMessage) + `"`,
		"nesting depth of 1000": strings.Repeat("[", 1001) + strings.Repeat("]", 1001),
		"max depth":             strings.Repeat("[", 10_001),
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "answer"), []byte(answer), 0o644); err != nil {
			t.Fatal(err)
		}
		s := Connect(Config{Command: "bash", Args: []string{"-c", server}, Dir: dir}, nil)
		if _, err := s.Call(t.Context(), "t", []byte("{}"), nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		<-s.Close()
	}
}

func TestNullsInAListAreLeftOut(t *testing.T) {
	const server = `answer() { read -r line; id=${line#*\"id\":}; echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},\"result\":$1}"; }
		answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"prompts":{}},"serverInfo":{"name":"s"}}'; read -r line
		answer '{"tools":[null]}'; answer '{"prompts":[null,{"name":"p","arguments":[null]}]}'
		answer '{"resources":[null]}'; answer '{"resourceTemplates":[null]}'; read -r line`
	s := Connect(Config{Command: "bash", Args: []string{"-c", server}, Dir: t.TempDir()}, nil)
	defer func() { <-s.Close() }()
	resources, err := s.Resources(t.Context())
	if state := s.State(); fmt.Sprint(err, resources, state.Tools, state.Prompts) != "<nil> [] [] [{p  []}]" {
		t.Errorf("%v, %v, %+v", err, resources, state)
	}
}

func TestSchemaDepth(t *testing.T) {
	var nested any = object{}
	for depth := 2; depth <= maxSchemaDepth+2; depth += 2 {
		nested = object{"properties": object{"a": nested}}
		if _, err := usable(nested); (err != nil) != (depth > maxSchemaDepth) {
			t.Errorf("%d deep: %v", depth, err)
		}
	}
}
