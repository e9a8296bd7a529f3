package extapi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"glrs/core/files"
	"glrs/extapi/internal/arg"
)

// members is the whole of `g`.
func members() group {
	all := group{}
	for _, part := range []group{
		asideMembers(),
		busMembers(),
		catalogueMembers(),
		choiceMembers(),
		clearMembers(),
		cliMembers(),
		commandMembers(),
		compactMembers(),
		configMembers(),
		diagnosticMembers(),
		eventMembers(),
		extensionMembers(),
		fileMembers(),
		inspectMembers(),
		mcpMembers(),
		modelMembers(),
		promptMembers(),
		providerMembers(),
		rendererMembers(),
		runMembers(),
		sessionMembers(),
		shellMembers(),
		snapshotMembers(),
		storeMembers(),
		toolMembers(),
		uiMembers(),
		userMembers(),
		webMembers(),
		widgetMembers(),
	} {
		maps.Copy(all, part)
	}
	return all
}

// A member is one property of `g`. path is its name there, such as "g.files.read".
type member interface {
	bind(e *extension, path string) goja.Value
}

// A method is a member that extensions call. Its result is converted as JSON
// would; nil is undefined, and a goja.Value passes as it is.
type method func(c call) any

// inSession is a method that needs a conversation, and so throws under a subcommand.
type inSession method

// A property is a member that is a value, made when it is first read.
type property func(e *extension) any

// A group is an object of members. Each is bound when it is first read.
type group map[string]member

// null and undefined are for results that must be exactly that.
var null, undefined = goja.Null(), goja.Undefined()

// fields is a plain object on its way to JavaScript.
type fields = map[string]any

func (m method) bind(e *extension, path string) goja.Value {
	return e.rt.Func(func(js goja.FunctionCall) goja.Value {
		if e.scope.Context().Err() != nil {
			e.rt.Throw(fmt.Errorf("%s: the extension %s has been unloaded", path, e.Name))
		}
		if result := m(call{e, path, js}); result != nil {
			return e.rt.Value(result)
		}
		return undefined
	})
}

func (m inSession) bind(e *extension, path string) goja.Value {
	return method(func(c call) any {
		if e.host.options.Mode == CLI {
			e.rt.Throw(needsSession(path))
		}
		return m(c)
	}).bind(e, path)
}

func needsSession(member string) error {
	return fmt.Errorf("%s() needs a session, and a subcommand runs without one", member)
}

func (p property) bind(e *extension, _ string) goja.Value { return e.rt.Value(p(e)) }

func (g group) bind(e *extension, path string) goja.Value {
	return e.rt.VM().NewDynamicObject(&boundGroup{g, e, path, map[string]goja.Value{}})
}

// boundGroup is a group as one extension sees it.
type boundGroup struct {
	members group
	ext     *extension
	path    string
	bound   map[string]goja.Value
}

func (b *boundGroup) Get(key string) goja.Value {
	if m := b.members[key]; m != nil && b.bound[key] == nil {
		b.bound[key] = m.bind(b.ext, b.path+"."+key)
	}
	return b.bound[key]
}

func (b *boundGroup) Set(key string, v goja.Value) bool { b.bound[key] = v; return true }
func (b *boundGroup) Has(key string) bool               { return b.members[key] != nil || b.bound[key] != nil }
func (b *boundGroup) Delete(string) bool                { return false }
func (b *boundGroup) Keys() []string                    { return slices.Sorted(maps.Keys(b.members)) }

// A call is one use of a member by an extension. It lives on the loop.
type call struct {
	*extension
	member string
	js     goja.FunctionCall
}

// arg returns an argument, under the name that errors give it.
func (c call) arg(index int, name string) arg.Value { return c.named(name, c.js.Argument(index)) }

// named is arg for a value that came some other way.
func (c call) named(label string, v goja.Value) arg.Value { return arg.Named(c.rt, c.member, label, v) }

// check throws err, if there is one, in the member's name.
func (c call) check(err error) {
	if err != nil {
		c.rt.Throw(fmt.Errorf("%s: %w", c.member, err))
	}
}

// rejection returns a promise that fails with err.
func (c call) rejection(err error) goja.Value {
	return c.rt.Async(func(context.Context) (any, error) { return nil, err })
}

// handle returns an object with one method, such as {lift} or {dispose}.
func (c call) handle(name string, f func()) goja.Value {
	return group{name: method(func(call) any { f(); return nil })}.bind(c.extension, c.member+"()")
}

func (c call) root() files.Root { return files.Root(c.host.Places.Root) }

// request returns a promise of work's result. Its context ends with the extension or with options.signal.
func (c call) request(options arg.Value, work func(context.Context) (any, error)) goja.Value {
	ctx, cancel := c.rt.ContextOf(options.Field("signal").Value)
	return c.rt.Async(func(context.Context) (any, error) {
		defer cancel()
		return work(ctx)
	})
}

// cancellable is request for work that the host waits for before the process exits, so that
// no command is left running and no edit half applied. It never begins once it is cancelled.
func (c call) cancellable(options arg.Value, work func(context.Context) (any, error)) goja.Value {
	return c.request(options, func(ctx context.Context) (any, error) {
		c.host.working.RLock()
		defer c.host.working.RUnlock()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return work(ctx)
	})
}
