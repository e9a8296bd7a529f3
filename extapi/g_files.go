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
	"glrs/extapi/internal/arg"
)

func fileMembers() group {
	return group{"files": group{
		"read": method(func(c call) any {
			path, options := c.arg(0, "path").Str(), c.arg(1, "options")
			var want files.Range
			options.DecodeIfGiven(&want)
			return c.onFiles(options, func(ctx context.Context) (any, error) { return c.root().Read(ctx, path, want) })
		}),
		"markdown": method(func(c call) any {
			path, options := c.arg(0, "path").Str(), c.arg(1, "options")
			var keys []string
			options.Field("keys").DecodeIfGiven(&keys)
			return c.cancellable(options, func(ctx context.Context) (any, error) {
				doc, err := c.root().Markdown(ctx, path)
				for _, slip := range doc.Expect(keys) {
					c.host.warn(fmt.Errorf("%s: %w", path, slip))
				}
				return doc, err
			})
		}),
		"write": method(func(c call) any {
			path, text := c.arg(0, "path").Str(), c.arg(1, "text").Str()
			return c.onFiles(c.arg(2, "options"), func(ctx context.Context) (any, error) { return c.root().Save(ctx, path, text) })
		}),
		"edit": method(func(c call) any {
			var edits []files.FileEdits
			c.arg(0, "files").Decode(&edits)
			return c.onFiles(c.arg(1, "options"), func(ctx context.Context) (any, error) { return c.root().Edit(ctx, edits) })
		}),
		"list": method(func(c call) any {
			options := c.arg(0, "options")
			var scope files.Scope
			options.DecodeIfGiven(&scope)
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
			before, after, options := c.arg(0, "before").Str(), c.arg(1, "after").Str(), c.arg(2, "options")
			var limits struct {
				MaxBytes int `json:"maxBytes"`
			}
			options.DecodeIfGiven(&limits)
			return c.cancellable(options, func(context.Context) (any, error) {
				return files.Diff([]byte(before), []byte(after), limits.MaxBytes), nil
			})
		}),
		"entries": method(func(c call) any {
			listed, err := os.ReadDir(c.root().Abs(c.arg(0, "folder").Str()))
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
			_, err := os.Lstat(c.root().Abs(c.arg(0, "path").Str()))
			return err == nil
		}),
		"resolve": method(func(c call) any {
			resolved, err := files.Resolve(c.root().Abs(c.arg(0, "path").Str()))
			c.check(err)
			return resolved
		}),
	}}
}

// search reads the arguments that grep and glob share.
func (c call) search() (scope files.Scope, query files.Query) {
	c.arg(1, "options").DecodeIfGiven(&scope)
	c.arg(1, "options").DecodeIfGiven(&query)
	query.Pattern = c.arg(0, "pattern").Str()
	return scope, query
}

// onFiles is cancellable for work that is held to options.judged.
func (c call) onFiles(options arg.Value, work func(context.Context) (any, error)) goja.Value {
	var judged []string
	options.Field("judged").DecodeIfGiven(&judged)
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		if judged != nil {
			ctx = files.WithJudged(ctx, judged)
		}
		return work(ctx)
	})
}
