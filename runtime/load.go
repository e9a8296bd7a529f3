package runtime

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"glrs/runtime/internal/bundle"
)

// Load evaluates m afresh. It gives the module's exports, or a promise of them if the module
// awaits at its top level. Loop only.
func (s *Scope) Load(m *Module) (exports goja.Value, err error) {
	r := s.r
	for _, chunk := range m.chunks {
		r.chunks[chunk.name] = chunk
	}
	err = r.try(func() {
		s.Enter(func() { exports = r.instantiate(m, publicModule).evaluate(bundle.EntryChunk) })
	})
	return exports, r.Error(err)
}

// An instance is one evaluation of a Module. Its chunks run once each, when first needed.
type instance struct {
	r        *Runtime
	module   *Module
	provided func(specifier string) (string, bool)
	chunks   map[string]outcome
}

type outcome struct {
	exports goja.Value
	err     error
}

func (r *Runtime) instantiate(m *Module, provided func(string) (string, bool)) *instance {
	return &instance{r, m, provided, map[string]outcome{}}
}

func (in *instance) evaluate(name string) goja.Value {
	result, ok := in.chunks[name]
	if !ok {
		vm, chunk := in.r.vm, in.module.chunks[name]
		link := callable(must(vm.RunProgram(must(chunk.program()))))
		body := callable(must(link(nil, vm.NewDynamicObject(&imports{in, chunk.Imports}))))
		result.exports, result.err = body(nil)
		in.chunks[name] = result
	}
	return must(result.exports, result.err)
}

// require gives a chunk's exports or a built-in module.
func (in *instance) require(specifier string) goja.Value {
	if _, ok := in.module.chunks[specifier]; ok {
		return in.evaluate(specifier)
	}
	name, ok := in.provided(specifier)
	if !ok {
		check(fmt.Errorf("%s", bundle.Unavailable(specifier)))
	}
	return in.r.builtin(name)
}

// namespace gives what `import * as` does.
func (in *instance) namespace(specifier string) goja.Value {
	exports := in.require(specifier)
	if _, ok := in.module.chunks[specifier]; ok {
		return exports
	}
	namespace := in.r.vm.NewDynamicObject(builtinNamespace{exports.(*goja.Object)})
	check(namespace.SetPrototype(nil))
	return namespace
}

// imports is the scope around a chunk: what it imported, looked up on each use. That keeps
// bindings live, and leaves a built-in module unloaded until it is used.
type imports struct {
	in       *instance
	bindings map[string]bundle.Import
}

func (s *imports) Has(name string) bool {
	_, ok := s.bindings[name]
	return ok || name == "require" || name == bundle.LoadName || name == bundle.ImportName
}

func (s *imports) Get(name string) goja.Value {
	in, r := s.in, s.in.r
	if binding, ok := s.bindings[name]; ok {
		var value goja.Value
		if err := r.try(func() { value = in.resolve(binding) }); err != nil {
			r.Throw(err)
		}
		return value
	}
	switch name {
	case "require", bundle.LoadName:
		return r.Func(func(c goja.FunctionCall) goja.Value { return in.require(c.Argument(0).String()) })
	case bundle.ImportName:
		return r.Func(func(c goja.FunctionCall) goja.Value {
			specifier := c.Argument(0).String()
			load := r.Func(func(goja.FunctionCall) goja.Value { return in.namespace(specifier) })
			return must(r.intrinsics.then(r.promiseOf(goja.Undefined()), load))
		})
	}
	return nil
}

func (s *imports) Keys() []string            { return slices.Collect(maps.Keys(s.bindings)) }
func (*imports) Set(string, goja.Value) bool { return false }
func (*imports) Delete(string) bool          { return false }

func (in *instance) resolve(binding bundle.Import) goja.Value {
	if binding.Name == "*" {
		return in.namespace(binding.From)
	}
	exports := in.require(binding.From).(*goja.Object)
	if chunk, ok := in.module.chunks[binding.From]; ok && chunk.Async {
		exports = exports.Export().(*goja.Promise).Result().(*goja.Object)
	} else if !ok && binding.Name == "default" {
		return exports
	}
	value := exports.Get(binding.Name)
	if value == nil {
		check(fmt.Errorf("%q has no %s in glrs; docs/runtime.md lists what it has", binding.From, binding.Name))
	}
	return value
}

// builtinNamespace shows a built-in module with itself as the default export.
type builtinNamespace struct{ exports *goja.Object }

func (n builtinNamespace) Get(name string) goja.Value {
	if name == "default" {
		return n.exports
	}
	return n.exports.Get(name)
}

func (n builtinNamespace) Has(name string) bool      { return n.Get(name) != nil }
func (n builtinNamespace) Keys() []string            { return append(n.exports.Keys(), "default") }
func (builtinNamespace) Set(string, goja.Value) bool { return false }
func (builtinNamespace) Delete(string) bool          { return false }
