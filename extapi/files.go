package extapi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/dop251/goja"

	"glrs/core/files"
)

func fileMembers() group {
	return group{"files": group{
		"read": method(func(c call) any {
			path, options := c.arg(0, "path").str(), c.arg(1, "options")
			var want files.Range
			options.decodeIfGiven(&want)
			return c.onFiles(options, func(ctx context.Context) (any, error) { return c.root().Read(ctx, path, want) })
		}),
		"markdown": method(func(c call) any {
			path, options := c.arg(0, "path").str(), c.arg(1, "options")
			var keys []string
			options.field("keys").decodeIfGiven(&keys)
			return c.cancellable(options, func(ctx context.Context) (any, error) {
				doc, err := c.root().Markdown(ctx, path)
				for _, slip := range doc.Expect(keys) {
					c.host.warn(fmt.Errorf("%s: %w", path, slip))
				}
				return doc, err
			})
		}),
		"write": method(func(c call) any {
			path, text := c.arg(0, "path").str(), c.arg(1, "text").str()
			return c.onFiles(c.arg(2, "options"), func(ctx context.Context) (any, error) { return c.root().Save(ctx, path, text) })
		}),
		"edit": method(func(c call) any {
			var edits []files.FileEdits
			c.arg(0, "files").decode(&edits)
			return c.onFiles(c.arg(1, "options"), func(ctx context.Context) (any, error) { return c.root().Edit(ctx, edits) })
		}),
		"list": method(func(c call) any {
			options := c.arg(0, "options")
			var scope files.Scope
			options.decodeIfGiven(&scope)
			return c.onFiles(options, func(ctx context.Context) (any, error) { return c.root().List(ctx, scope) })
		}),
		"glob": method(func(c call) any {
			scope, query := c.search()
			scope.Glob = query.Pattern
			return c.onFiles(c.arg(1, "options"), func(ctx context.Context) (any, error) { return c.root().Glob(ctx, scope, query.Limit) })
		}),
		"grep": method(func(c call) any {
			scope, query := c.search()
			return c.onFiles(c.arg(1, "options"), func(ctx context.Context) (any, error) { return c.root().Grep(ctx, scope, query) })
		}),
		"diff": method(func(c call) any {
			before, after, options := c.arg(0, "before").str(), c.arg(1, "after").str(), c.arg(2, "options")
			var limits struct {
				MaxBytes int `json:"maxBytes"`
			}
			options.decodeIfGiven(&limits)
			return c.cancellable(options, func(context.Context) (any, error) {
				return files.Diff([]byte(before), []byte(after), limits.MaxBytes), nil
			})
		}),
		"entries": method(func(c call) any {
			listed, err := os.ReadDir(c.root().Abs(c.arg(0, "folder").str()))
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				c.check(err)
			}
			entries := []any{}
			for _, entry := range listed {
				entries = append(entries, fields{"name": entry.Name(), "isFile": entry.Type().IsRegular()})
			}
			return entries
		}),
		"exists": method(func(c call) any {
			_, err := os.Lstat(c.root().Abs(c.arg(0, "path").str()))
			return err == nil
		}),
		"resolve": method(func(c call) any {
			resolved, err := files.Resolve(c.root().Abs(c.arg(0, "path").str()))
			c.check(err)
			return resolved
		}),
	}}
}

func (c call) root() files.Root { return files.Root(c.host.Places.Root) }

// search reads the arguments that grep and glob share.
func (c call) search() (scope files.Scope, query files.Query) {
	c.arg(1, "options").decodeIfGiven(&scope)
	c.arg(1, "options").decodeIfGiven(&query)
	query.Pattern = c.arg(0, "pattern").str()
	return scope, query
}

// onFiles is cancellable for work that is held to options.judged.
func (c call) onFiles(options arg, work func(context.Context) (any, error)) goja.Value {
	var judged []string
	options.field("judged").decodeIfGiven(&judged)
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		if judged != nil {
			ctx = files.WithJudged(ctx, judged)
		}
		return work(ctx)
	})
}

// cancellable returns a promise of work's result. Its context ends with the
// extension or with options.signal, and it never begins if that has happened.
func (c call) cancellable(options arg, work func(context.Context) (any, error)) goja.Value {
	ctx, cancel := c.rt.ContextOf(options.field("signal").Value)
	return c.rt.Async(func(context.Context) (any, error) {
		defer cancel()
		// The host waits for this before the process exits, so that no command
		// is left running and no edit half applied.
		c.host.working.RLock()
		defer c.host.working.RUnlock()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return work(ctx)
	})
}
