package extapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/dop251/goja"
)

// A call is one use of a member by an extension. It lives on the loop.
type call struct {
	*extension
	member string
	js     goja.FunctionCall
}

// arg returns an argument, under the name that errors give it.
func (c call) arg(index int, name string) arg { return c.named(name, c.js.Argument(index)) }

// named is arg for a value that came some other way.
func (c call) named(label string, v goja.Value) arg { return arg{call: c, label: label, Value: v} }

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

// An arg is a value that an extension passed or returned. Reading it as a type
// that it is not throws an error that names the member and the argument.
type arg struct {
	goja.Value
	call  call
	label string
	owner goja.Value // the object that it is a field of
}

func (a arg) mustBe(what string) {
	a.call.check(fmt.Errorf("%s must be %s", a.label, what))
}

// missing reports whether the value is undefined or null.
func (a arg) missing() bool {
	return a.Value == nil || goja.IsUndefined(a.Value) || goja.IsNull(a.Value)
}

func (a arg) isString() bool { return !a.missing() && goja.IsString(a.Value) }

func (a arg) isFalse() bool { return !a.missing() && a.StrictEquals(a.call.rt.VM().ToValue(false)) }

func (a arg) isFunction() bool {
	_, ok := goja.AssertFunction(a.Value)
	return ok
}

func (a arg) isObject() bool {
	_, ok := a.Value.(*goja.Object)
	return ok
}

func (a arg) isArray() bool { return a.isObject() && a.Value.(*goja.Object).ClassName() == "Array" }

// truthy reads an optional switch.
func (a arg) truthy() bool { return !a.missing() && a.ToBoolean() }

func (a arg) str() string {
	if !a.isString() {
		a.mustBe("a string")
	}
	return a.String()
}

func (a arg) strOr(fallback string) string {
	if a.missing() {
		return fallback
	}
	return a.str()
}

func (a arg) integer() (n int) {
	if a.missing() || !goja.IsNumber(a.Value) {
		a.mustBe("a number")
	}
	return int(a.ToInteger())
}

func (a arg) object() arg {
	if !a.isObject() {
		a.mustBe("an object")
	}
	return a
}

// field returns a property. Those of a missing value are missing too.
func (a arg) field(name string) arg {
	field := arg{call: a.call, label: a.label + "." + name, Value: undefined, owner: a.Value}
	if !a.missing() {
		if v := a.object().Value.(*goja.Object).Get(name); v != nil {
			field.Value = v
		}
	}
	return field
}

// items returns the elements of an array. A missing value has none.
func (a arg) items() []arg {
	if a.missing() {
		return nil
	}
	if !a.isArray() {
		a.mustBe("an array")
	}
	array := a.Value.(*goja.Object)
	var items []arg
	for _, index := range array.Keys() {
		items = append(items, a.call.named(a.label+"["+index+"]", array.Get(index)))
	}
	return items
}

// json returns the value as JSON, or nil for undefined.
func (a arg) json() json.RawMessage {
	data, err := a.call.rt.JSON(a.Value)
	if err != nil {
		a.mustBe("plain data that JSON can hold")
	}
	return data
}

// decode reads the value into target as encoding/json would.
func (a arg) decode(target any) {
	if a.missing() {
		a.mustBe("given")
	}
	err := json.Unmarshal(a.json(), target)
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		if mismatch.Field != "" {
			a.label += "." + mismatch.Field
		}
		a.mustBe(describe(mismatch.Type))
	}
	a.call.check(err)
}

func (a arg) decodeIfGiven(target any) {
	if !a.missing() {
		a.decode(target)
	}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

func (a arg) function() callback {
	fn, ok := goja.AssertFunction(a.Value)
	if !ok {
		a.mustBe("a function")
	}
	this := a.owner
	if this == nil {
		this = undefined
	}
	return callback{ext: a.call.extension, member: a.call.member, fn: fn, this: this}
}

// A callback is a function that an extension gave the host.
type callback struct {
	ext    *extension
	member string
	fn     goja.Callable
	this   goja.Value
}

// now calls the function at once. It is for the loop only.
func (f callback) now(args ...any) (result arg, err error) {
	values := make([]goja.Value, len(args))
	for i, a := range args {
		values[i] = f.ext.rt.Value(a)
	}
	var v goja.Value
	f.ext.scope.Enter(func() { v, err = f.fn(f.this, values...) })
	if err != nil {
		return arg{}, f.ext.rt.Error(err)
	}
	return f.result(v), nil
}

// await calls the function from off the loop, and waits for its result. read,
// if not nil, gets the result on the loop, and what it throws is the error. An
// argument of type func() goja.Value is made on the loop.
func (f callback) await(ctx context.Context, read func(result arg), args ...any) error {
	defer f.ext.begin()()
	if f.member != "g.command" {
		f.ext.serving.Add(1)
		defer f.ext.serving.Add(-1)
	}
	return f.ext.scope.Call(ctx, func() (goja.Value, error) {
		result, err := f.now(args...)
		return result.Value, err
	}, func(v goja.Value) error {
		if read != nil {
			read(f.result(v))
		}
		return nil
	})
}

// patiently is await for handlers and guards, which have a time limit.
func (f callback) patiently(ctx context.Context, read func(result arg), args ...any) error {
	h := f.ext.host
	ctx, cancel := h.clockOf(ctx).limit(ctx, milliseconds(h.Config().Extensions.TimeoutMs, handlerTimeout))
	defer cancel()
	ctx, release := unlessHurried(ctx)
	defer release()
	return f.await(ctx, read, args...)
}

func (f callback) result(v goja.Value) arg {
	return call{extension: f.ext, member: f.member}.named("the result", v)
}
