package runtime

import (
	"embed"
	"strings"

	"github.com/dop251/goja"

	"glrs/runtime/internal/bundle"
)

//go:embed js/*.ts
var shims embed.FS

// publicModule gives the built-in module that an extension's import stands for.
func publicModule(specifier string) (name string, ok bool) {
	switch name = strings.TrimPrefix(specifier, "node:"); name {
	case "zod", "zod/v4":
		return "zod", true
	case "timers", "console":
		return name, true
	}
	return "", false
}

// shimModule does the same for the files in js/, which share one copy of each other.
func shimModule(specifier string) (name string, ok bool) { return strings.CutPrefix(specifier, "./") }

// globals lists, by built-in module, the exports that are also globals. A module's own name
// stands for the whole of it.
func globals() map[string][]string {
	return map[string][]string{
		"abort":   {"AbortController", "AbortSignal", "DOMException", "Event", "EventTarget"},
		"console": {"console"},
		"timers": {
			"setTimeout", "setInterval", "setImmediate", "queueMicrotask",
			"clearTimeout", "clearInterval", "clearImmediate",
		},
	}
}

func (r *Runtime) defineGlobals() {
	global := r.vm.GlobalObject()
	check(global.Set("global", global))
	for module, names := range globals() {
		for _, name := range names {
			r.defineLazy(global, name, func() goja.Value {
				if strings.EqualFold(name, module) && r.builtin(module).Get(name) == nil {
					return r.builtin(module)
				}
				return r.builtin(module).Get(name)
			})
		}
	}
}

// defineLazy defines a property that becomes an ordinary one when first read or written.
func (r *Runtime) defineLazy(object *goja.Object, name string, load func() goja.Value) {
	set := func(value goja.Value) goja.Value {
		check(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_NOT_SET))
		return value
	}
	check(object.DefineAccessorProperty(name,
		r.Func(func(goja.FunctionCall) goja.Value { return set(load()) }),
		r.Func(func(c goja.FunctionCall) goja.Value { return set(c.Argument(0)) }),
		goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// builtin gives a built-in module as `require` would: its default export with the named ones on it.
func (r *Runtime) builtin(name string) *goja.Object {
	module, ok := r.builtins[name]
	if ok {
		return module
	}
	switch name {
	case "native":
		module = r.natives()
	case "zod":
		module = r.loadZod()
	default:
		exports := r.instantiate(must(r.options.Compiler.shim(name)), shimModule).evaluate(bundle.EntryChunk).(*goja.Object)
		if module, ok = exports.Get("default").(*goja.Object); !ok {
			module = r.vm.NewObject()
		}
		for _, key := range exports.Keys() {
			if key != "default" {
				check(module.Set(key, exports.Get(key)))
			}
		}
	}
	r.builtins[name] = module
	return module
}

func (c *Compiler) shim(name string) (*Module, error) {
	if m, ok := c.shims.Load(name); ok {
		return m.(*Module), nil
	}
	m, err := c.compile(bundle.Request{FS: shims, Entry: "js/" + name + ".ts", Provided: shimModule})
	if err == nil {
		c.shims.Store(name, m)
	}
	return m, err
}
