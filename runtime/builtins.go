package runtime

import (
	"embed"
	"strings"

	"github.com/dop251/goja"

	"glrs/runtime/internal/bundle"
)

//go:embed js
var shims embed.FS

// publicModule gives the built-in module that an extension's import stands for.
func publicModule(specifier string) (name string, ok bool) {
	switch name = strings.TrimPrefix(specifier, "node:"); name {
	case "zod", "zod/v4":
		return "zod", true
	case "assert/strict":
		return "assert", true
	case "assert", "buffer", "bun", "child_process", "console", "crypto", "events", "fs", "fs/promises", "os", "path",
		"perf_hooks", "process", "stream/web", "timers", "timers/promises", "tty", "url", "util":
		return name, true
	}
	return "", false
}

// shimModule does the same for the files in js/, which share one copy of each other. A file's
// name has a dash where its module's has a slash.
func shimModule(specifier string) (name string, ok bool) {
	return strings.CutPrefix(strings.Replace(specifier, "-", "/", 1), "./")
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
	m, err := c.compile(bundle.Request{FS: shims, Entry: "js/" + strings.Replace(name, "/", "-", 1) + ".ts", Provided: shimModule})
	if err == nil {
		c.shims.Store(name, m)
	}
	return m, err
}
