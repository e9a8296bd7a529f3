package runtime

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

//go:generate go run ./internal/zodgen

// zodSource is all of zod, one top-level declaration to a line: see internal/zodgen. A typical
// tool reaches a tenth of it, so each is compiled and evaluated when its name is first looked up.
//
//go:embed zod/zod.txt
var zodSource string

var zodDeclarations = sync.OnceValue(func() map[string]string {
	declarations := make(map[string]string, 2048)
	for line := range strings.Lines(zodSource) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		declarations[name] = value
	}
	return declarations
})

// zodCommon lists the larger declarations that most tools reach, in about the order they do.
const zodCommon = `
	$ZodRegistry $constructor normalizeParams ZodString _ZodString $ZodString $ZodType defineLazyInternal
	ZodType error12 members $ZodCheckMinLength mergeDefs ZodNumber $ZodNumber $ZodCheckNumberFormat
	$ZodCheckLessThan ZodDefault $ZodDefault ZodArray memo $ZodArray ZodOptional $ZodOptional ZodEnum
	$ZodEnum ZodObject $ZodObjectJIT $ZodObject installLazyProp toJSONSchema initializeContext processSchema
	objectProcessor stringProcessor aggregateChecks contributors isTransforming defaultProcessor
	serializeDefaultValue numberProcessor arrayProcessor enumProcessor extractDefs finalize compactTypeUnion
	createStandardJSONSchemaMethod standardProps _safeParse initializer2 normalizeDef isRecursive
	handlePropertyResult isPlainObject`

// zodPrograms holds, by name, a function that compiles the declaration once for all runtimes.
var zodPrograms sync.Map

// prepareZod has another core compile zodCommon, ahead of the loop.
var prepareZod = sync.OnceFunc(func() {
	go func() {
		for name := range strings.FieldsSeq(zodCommon) {
			_, _ = zodProgram(name) // the loop meets any error again
		}
	}()
})

// Zod gives zod's `z`, which is loaded on first touch. Loop only.
func (r *Runtime) Zod() goja.Value { return r.builtin("zod").Get("z") }

func (r *Runtime) loadZod() *goja.Object {
	prepareZod()
	r.unescapeRegExpSource()
	top := &zodScope{r: r, values: map[string]goja.Value{}}
	top.object = r.vm.NewDynamicObject(top)
	check(top.object.SetPrototype(nil))
	top.Get("setup")
	// zod compiles a parser for each object schema, which under goja costs more than it saves.
	check(top.Get("globalConfig").(*goja.Object).Set("jitless", true))
	return top.Get("exports").(*goja.Object)
}

// unescapeRegExpSource undoes goja's spelling of a slash as \u002f, which zod would copy into JSON
// Schema patterns, where other regular expression engines refuse it.
func (r *Runtime) unescapeRegExpSource() {
	prototype := r.vm.Get("RegExp").(*goja.Object).Get("prototype").(*goja.Object)
	descriptor := r.invoke(r.vm.Get("Object").(*goja.Object), "getOwnPropertyDescriptor", prototype, r.vm.ToValue("source"))
	source, slashes := callable(descriptor.(*goja.Object).Get("get")), strings.NewReplacer(`\\`, `\\`, `\u002f`, "/")
	check(prototype.DefineAccessorProperty("source", r.Func(func(c goja.FunctionCall) goja.Value {
		escaped := must(source(c.This))
		if !strings.Contains(escaped.String(), `\u002f`) {
			return escaped
		}
		return r.vm.ToValue(slashes.Replace(escaped.String()))
	}), nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

// zodScope is the top-level scope of the zod bundle.
type zodScope struct {
	r      *Runtime
	object *goja.Object
	values map[string]goja.Value
}

func (s *zodScope) Has(name string) bool { return zodDeclarations()[name] != "" }
func (s *zodScope) Keys() []string       { return nil }
func (s *zodScope) Delete(string) bool   { return false }

func (s *zodScope) Set(name string, value goja.Value) bool {
	s.values[name] = value
	return true
}

func (s *zodScope) Get(name string) goja.Value {
	value, ok := s.values[name]
	if ok || !s.Has(name) {
		return value
	}
	if source := zodDeclarations()[name]; source[0] == '*' {
		value = s.namespace(source[1:])
	} else {
		evaluate := callable(must(s.r.vm.RunProgram(must(zodProgram(name)))))
		value = must(evaluate(nil, s.object))
	}
	s.values[name] = value
	return value
}

func zodProgram(name string) (*goja.Program, error) {
	compile, _ := zodPrograms.LoadOrStore(name, sync.OnceValues(func() (*goja.Program, error) {
		// The object literal gives an anonymous function or class its name.
		const wrapper = "(function ($$top) { with ($$top) return (() => { 'use strict'; return { %s: %s }.%[1]s })() })"
		source := fmt.Sprintf(wrapper, name, strings.TrimPrefix(zodDeclarations()[name], "="))
		tree, err := goja.Parse("zod", source, parser.WithDisableSourceMaps)
		if err != nil {
			return nil, err
		}
		return goja.CompileAST(tree, false)
	}))
	return compile.(func() (*goja.Program, error))()
}

func (s *zodScope) namespace(list string) *goja.Object {
	exports := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		name, declaration, _ := strings.Cut(pair, ":")
		exports[name] = declaration
	}
	return s.r.vm.NewDynamicObject(zodNamespace{s, exports})
}

// A zodNamespace is a module such as `z`, `z.core` or `z.iso`.
type zodNamespace struct {
	top     *zodScope
	exports map[string]string
}

func (n zodNamespace) Get(name string) goja.Value { return n.top.Get(n.exports[name]) }
func (n zodNamespace) Has(name string) bool       { return n.exports[name] != "" }
func (n zodNamespace) Keys() []string             { return slices.Sorted(maps.Keys(n.exports)) }
func (zodNamespace) Set(string, goja.Value) bool  { return false }
func (zodNamespace) Delete(string) bool           { return false }
