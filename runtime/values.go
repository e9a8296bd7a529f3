package runtime

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/tidwall/gjson"
)

// Value gives v as plain JavaScript data, as encoding/json would write it. A goja.Value passes
// through, and a func() goja.Value is called. Loop only.
func (r *Runtime) Value(v any) goja.Value {
	switch v := v.(type) {
	case nil:
		return goja.Null()
	case goja.Value:
		return v
	case func() goja.Value:
		return v()
	case string, bool, int, int32, int64, uint32, float64:
		return r.vm.ToValue(v)
	case map[string]any:
		// Every event is one of these, and so is spared the way through JSON.
		if v == nil {
			return goja.Null()
		}
		object := r.vm.NewObject()
		for _, key := range slices.Sorted(maps.Keys(v)) {
			check(object.DefineDataProperty(key, r.Value(v[key]), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
		}
		return object
	case []any:
		if v == nil {
			return goja.Null()
		}
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = r.Value(item)
		}
		return r.vm.NewArray(items...)
	case json.RawMessage:
		if len(v) == 0 {
			return goja.Null()
		}
		return r.parse(string(v))
	}
	data, err := json.Marshal(v)
	if err != nil {
		r.Throw(err)
	}
	return r.build(gjson.Parse(string(data)), 0)
}

// parse is JSON.parse.
func (r *Runtime) parse(text string) goja.Value {
	value, err := r.intrinsics.parse(nil, r.vm.ToValue(text))
	if err != nil {
		r.Throw(err)
	}
	return value
}

// maxBuildDepth is where build leaves the rest to parse, since gjson reads a value again at each level.
const maxBuildDepth = 16

// build is parse for JSON that is known to be valid, and several times as fast.
func (r *Runtime) build(v gjson.Result, depth int) goja.Value {
	switch {
	case v.Type == gjson.String:
		// Texts and keys are copied, or one that an extension keeps would keep all of the JSON.
		return r.vm.ToValue(strings.Clone(v.Str))
	case v.Type != gjson.JSON:
		return r.Value(v.Value())
	case depth == maxBuildDepth:
		return r.parse(v.Raw)
	case v.IsArray():
		var items []any
		for _, item := range v.ForEach {
			items = append(items, r.build(item, depth+1))
		}
		return r.vm.NewArray(items...)
	}
	object := r.vm.NewObject()
	for key, field := range v.ForEach {
		check(object.DefineDataProperty(strings.Clone(key.Str), r.build(field, depth+1), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	return object
}

// JSON is JSON.stringify. It gives nil for undefined. Loop only.
func (r *Runtime) JSON(v goja.Value) (json.RawMessage, error) {
	if v == nil {
		return nil, nil
	}
	text, err := r.intrinsics.stringify(nil, v)
	if err != nil || goja.IsUndefined(text) {
		return nil, r.Error(err)
	}
	return json.RawMessage(text.String()), nil
}

// Func makes a binding. A Go panic in f becomes a JavaScript error, and nil is undefined. Loop only.
func (r *Runtime) Func(f func(goja.FunctionCall) goja.Value) goja.Value {
	return r.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		var result goja.Value
		if err := r.try(func() { result = f(call) }); err != nil {
			r.Throw(err)
		}
		if result == nil {
			return goja.Undefined()
		}
		return result
	})
}

// Signal gives an AbortSignal that aborts when ctx ends. It lives as long as ctx does, so ctx
// should be that of one piece of work, not of the whole turn. Loop only.
func (r *Runtime) Signal(ctx context.Context) goja.Value {
	controller := must(r.vm.New(r.builtin("abort").Get("AbortController")))
	abort := func() { r.invoke(controller, "abort") }
	if ctx.Err() != nil {
		abort()
	} else {
		s := r.Current()
		context.AfterFunc(ctx, func() { s.Post(abort) })
	}
	return controller.Get("signal")
}

// ContextOf gives a context that ends with the current scope, or when signal (which may be
// undefined) aborts. Its CancelFunc is safe from any goroutine. Loop only.
func (r *Runtime) ContextOf(signal goja.Value) (context.Context, context.CancelFunc) {
	s := r.Current()
	ctx, cancel := context.WithCancel(s.ctx)
	if signal == nil || goja.IsUndefined(signal) || goja.IsNull(signal) {
		return ctx, cancel
	}
	onAbort := r.Func(func(goja.FunctionCall) goja.Value { cancel(); return nil })
	unwatch := callable(r.invoke(r.builtin("abort"), "watch", signal, onAbort))
	context.AfterFunc(ctx, func() { s.Post(func() { must(unwatch(nil)) }) })
	return ctx, cancel
}

// callable gives nil for anything but a function.
func callable(v goja.Value) goja.Callable {
	f, _ := goja.AssertFunction(v)
	return f
}

func (r *Runtime) invoke(object *goja.Object, method string, args ...goja.Value) goja.Value {
	result, err := callable(object.Get(method))(object, args...)
	if err != nil {
		r.Throw(err)
	}
	return result
}
