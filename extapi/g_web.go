package extapi

import (
	"context"

	"glrs/core/web"
)

func webMembers() group {
	return group{"fetchPage": method(func(c call) any {
		url, given := c.arg(0, "url").Str(), c.arg(1, "options")
		var options web.Options
		given.DecodeIfGiven(&options)
		return c.cancellable(given, func(ctx context.Context) (any, error) { return web.Get(ctx, url, options) })
	})}
}
