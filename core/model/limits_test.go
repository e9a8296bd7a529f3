package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestARunawayReplyIsStopped(t *testing.T) {
	var calls []string
	for i := range 1001 {
		calls = append(calls, fragment(i, fmt.Sprint(i), "read", "{}"))
	}
	long := slices.Repeat([]string{text(strings.Repeat("a", 1<<20))}, 17)
	client, _ := serve(t, plain, stream(append(calls[1:], done)...), stream(calls...), stream(long...))
	equal(t, len(complete(t, client, hello()).Message.Calls), 1000)
	for range 2 {
		_, err := client.Complete(t.Context(), hello())
		holds(t, fmt.Sprint(err), "more than 16 MiB or 1000 tool calls")
	}
}
