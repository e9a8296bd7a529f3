package main

import (
	"context"

	"glrs/cmd/glrs/internal/plain"
	"glrs/core"
	"glrs/extapi"
)

// converse holds a conversation on the surface that suits the terminal.
func converse(ctx context.Context, inv *invocation, args []string) error {
	inv.Mode = extapi.Interactive
	return withHost(inv.Options, func(h *extapi.Host) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(h.Leaving(), cancel)()
		start := func(ctx context.Context, surface extapi.Surface) (string, error) {
			return begin(ctx, h, surface, args)
		}
		outcome, err := plain.Pipe(ctx, h, decodedStdin(), start)
		if err == nil && outcome == core.Failed {
			return status(1)
		}
		return err
	})
}
