package extapi

import (
	"context"
	"path/filepath"

	"glrs/core/files"
	"glrs/core/snapshot"
)

func snapshotMembers() group {
	return group{"snapshots": group{
		"prepare": method(func(c call) any {
			return c.cancellable(c.arg(0, "options"), func(ctx context.Context) (any, error) { return nil, c.host.snapshots().Prepare(ctx) })
		}),
		"begin": inSession(beginRecording),
		"diff": method(func(c call) any {
			ids, options, limit := c.changeSets(), c.arg(1, "options"), 1<<20
			options.Field("maxBytes").DecodeIfGiven(&limit)
			return c.cancellable(options, func(context.Context) (any, error) { return c.host.snapshots().Diff(ids, limit), nil })
		}),
		"revert": inSession(func(c call) any {
			ids, options, store := c.changeSets(), c.arg(1, "options"), c.host.snapshots()
			var how snapshot.RevertOptions
			options.DecodeIfGiven(&how)
			return c.cancellable(options, func(context.Context) (any, error) { return store.Revert(ids, how) })
		}),
		"exclude": method(func(c call) any {
			path, err := files.Resolve(files.Root(c.host.Places.Root).Abs(c.arg(0, "path").Str()))
			c.check(err)
			c.host.unrecorded.Store(path, true)
			return nil
		}),
		"forget": method(func(c call) any {
			c.check(c.host.snapshots().Forget(c.arg(0, "session").Str()))
			return nil
		}),
	}}
}

func (h *Host) snapshots() snapshot.Store {
	exclude := []string{h.Places.Data, h.Places.Cache}
	for path := range h.unrecorded.Range {
		exclude = append(exclude, path.(string))
	}
	return snapshot.Store{Dir: filepath.Join(h.Places.Data, "snapshots"), Root: h.Places.Root, Owner: h.Agent.Log().ID, Exclude: exclude}
}

func (c call) changeSets() (ids []string) {
	for _, id := range c.arg(0, "ids").Items() {
		if ids = append(ids, id.Str()); !filepath.IsLocal(id.Str()) {
			id.MustBe("the id of a change set")
		}
	}
	return ids
}

func beginRecording(c call) any {
	recording := c.host.snapshots().Begin()
	id := recording.ID
	c.onClose(func() { snapshot.Abandon(id) })
	return group{
		"id": property(func(*extension) any { return id }),
		"keep": method(func(c call) any {
			var paths []string
			c.arg(0, "paths").Decode(&paths)
			return c.cancellable(c.arg(1, "options"), func(context.Context) (any, error) { recording.Keep(paths); return nil, nil })
		}),
		"keepAll": method(func(c call) any {
			return c.cancellable(c.arg(0, "options"), func(ctx context.Context) (any, error) { return nil, recording.KeepAll(ctx) })
		}),
		"pause": method(func(call) any { recording.Pause(); return nil }),
		"finish": method(func(c call) any {
			return c.cancellable(c.arg(0, "options"), func(ctx context.Context) (any, error) { return nil, recording.Finish(ctx) })
		}),
	}.bind(c.extension, "recording")
}
