package runtime

import (
	"bytes"
	"context"
	"errors"
	"reflect"

	"github.com/dop251/goja"
)

// A group is the Go half of a built-in module: ordinary functions, by the names that
// js/native.d.ts declares for them.
type group map[string]any

func (r *Runtime) natives() *goja.Object {
	natives := r.vm.NewObject()
	for name, functions := range map[string]func() group{
		"children": r.childrenGroup,
		"codec":    codecGroup,
		"crypto":   cryptoGroup,
		"files":    r.filesGroup,
		"host":     r.hostGroup,
		"http":     r.httpGroup,
		"timers":   func() group { return group{"start": r.startTimer, "stop": r.stopTimer} },
		"urls":     urlGroup,
	} {
		r.defineLazy(natives, name, func() goja.Value {
			object := r.vm.NewObject()
			for name, f := range functions() {
				check(object.Set(name, r.bind(reflect.ValueOf(f))))
			}
			return object
		})
	}
	return natives
}

// bind makes f callable in two ways: `f(...)` runs it on the loop, and `f.async(...)` runs it on
// a goroutine and gives a promise. An error as its last result is thrown.
func (r *Runtime) bind(f reflect.Value) goja.Value {
	now := r.Func(func(c goja.FunctionCall) goja.Value {
		return r.nativeValue(must(outcomeOf(f.Call(r.arguments(f.Type(), c)))))
	})
	check(now.(*goja.Object).Set("async", r.Func(func(c goja.FunctionCall) goja.Value {
		arguments := r.arguments(f.Type(), c)
		for i, argument := range arguments {
			if data, ok := argument.Interface().([]byte); ok { // JavaScript may go on changing it
				arguments[i] = reflect.ValueOf(bytes.Clone(data))
			}
		}
		return r.Async(func(context.Context) (any, error) {
			result, err := outcomeOf(f.Call(arguments))
			return func() goja.Value { return r.nativeValue(result) }, err
		})
	})))
	return now
}

func (r *Runtime) arguments(f reflect.Type, c goja.FunctionCall) []reflect.Value {
	arguments := make([]reflect.Value, f.NumIn())
	for i := range arguments {
		target, value := reflect.New(f.In(i)), c.Argument(i)
		if f.In(i).Kind() == reflect.String && !goja.IsString(value) {
			check(errors.New("expected a string, not " + value.String()))
		}
		check(r.vm.ExportTo(value, target.Interface()))
		arguments[i] = target.Elem()
	}
	return arguments
}

func outcomeOf(results []reflect.Value) (value any, err error) {
	value = goja.Undefined()
	for _, result := range results {
		if result.Type() == reflect.TypeFor[error]() {
			err, _ = result.Interface().(error)
		} else {
			value = result.Interface()
		}
	}
	return value, err
}

// A handle is a Go value that JavaScript holds only to give it back.
type handle interface{ isHandle() }

// nativeValue is Value, but for bytes, which become a Uint8Array, and handles.
func (r *Runtime) nativeValue(v any) goja.Value {
	switch v := v.(type) {
	case []byte:
		return must(r.vm.New(r.intrinsics.bytes, r.vm.ToValue(r.vm.NewArrayBuffer(v))))
	case handle:
		return r.vm.ToValue(v)
	}
	return r.Value(v)
}
