package runtime

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
)

// maxJSONDepth keeps JSON.parse, which recurses in Go, from overflowing the process's stack.
const maxJSONDepth = 10_000

// globals lists, by built-in module, the exports that are also globals. "*" marks a name that
// stands for the whole module.
func globals() map[string]string {
	return map[string]string{
		"abort":      "AbortController AbortSignal DOMException Event EventTarget",
		"buffer":     "Buffer atob btoa",
		"bun":        "*Bun",
		"clone":      "structuredClone",
		"console":    "*console",
		"encoding":   "TextDecoder TextEncoder",
		"fetch":      "fetch Headers Request Response",
		"intl":       "*Intl",
		"language":   "WeakRef",
		"perf_hooks": "performance",
		"process":    "*process",
		"stream/web": "ReadableStream TextDecoderStream TransformStream WritableStream",
		"timers":     "setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate queueMicrotask",
		"url":        "URL URLSearchParams",
		"webcrypto":  "*crypto",
	}
}

func (r *Runtime) defineGlobals() {
	global := r.vm.GlobalObject()
	check(global.Set("global", global))
	check(global.Set("self", global))
	export := func(target *goja.Object, module, name string) {
		name, whole := strings.CutPrefix(name, "*")
		r.defineLazy(target, name, func() goja.Value {
			if whole {
				return r.builtin(module)
			}
			return r.builtin(module).Get(name)
		})
	}
	for module, names := range globals() {
		for name := range strings.FieldsSeq(names) {
			export(global, module, name)
		}
	}

	for _, name := range []string{"dispose", "asyncDispose"} { // the keys that esbuild gives `using`
		symbol := global.Get("Symbol").(*goja.Object)
		check(symbol.Set(name, r.invoke(symbol, "for", r.vm.ToValue("Symbol."+name))))
	}
	class := func(name string) *goja.Object { return global.Get(name).(*goja.Object) }
	export(class("Array"), "language", "fromAsync")
	for name, method := range map[string]string{"Array": "flat", "Error": "toString", "Number": "toLocaleString"} {
		export(class(name).Get("prototype").(*goja.Object), "language", method)
	}
	check(class("Error").Set("captureStackTrace", r.Func(func(goja.FunctionCall) goja.Value { return nil })))
	check(class("JSON").Set("parse", r.Func(func(c goja.FunctionCall) goja.Value {
		check(checkJSONDepth(c.Argument(0).String()))
		return must(r.intrinsics.parse(nil, c.Arguments...))
	})))
}

// defineLazy defines a property that becomes an ordinary one when first read or written.
func (r *Runtime) defineLazy(object *goja.Object, name string, load func() goja.Value) {
	set := func(target *goja.Object, value goja.Value) goja.Value {
		// A frozen object keeps the accessor, which goes on working.
		_ = target.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_NOT_SET)
		return value
	}
	check(object.DefineAccessorProperty(name,
		r.Func(func(goja.FunctionCall) goja.Value { return set(object, load()) }),
		r.Func(func(c goja.FunctionCall) goja.Value { return set(c.This.ToObject(r.vm), c.Argument(0)) }),
		goja.FLAG_TRUE, goja.FLAG_FALSE))
}

func checkJSONDepth(text string) error {
	if len(text) <= maxJSONDepth {
		return nil
	}
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case char == '"':
			quoted = !quoted
		case quoted:
		case char == ']' || char == '}':
			depth--
		case char == '[' || char == '{':
			if depth++; depth > maxJSONDepth {
				return fmt.Errorf("the JSON is nested more than %d deep", maxJSONDepth)
			}
		}
	}
	return nil
}
