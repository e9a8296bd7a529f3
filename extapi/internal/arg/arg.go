// Package arg reads the values that extensions pass and return.
//
//	spec := arg.Named(rt, "g.tool", "spec", v)
//	name := spec.Field("name").Str() // or throws "g.tool: spec.name must be a string"
//
// Reading a value as a type that it is not throws into JavaScript, so a
// [Value] is for the loop only, and its callers check no errors.
package arg

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/dop251/goja"

	"glrs/runtime"
)

// A Value is a JavaScript value, and the name by which an error speaks of it.
type Value struct {
	goja.Value
	// Member is the part of `g` that it was given to.
	Member string

	rt    *runtime.Runtime
	label string
	owner goja.Value // the object that it is a field of
}

// Named returns v, which came to a member, under a label.
func Named(rt *runtime.Runtime, member, label string, v goja.Value) Value {
	return Value{Value: v, Member: member, rt: rt, label: label}
}

// Beside returns another value that came to the same member.
func (a Value) Beside(label string, v goja.Value) Value { return Named(a.rt, a.Member, label, v) }

// Left returns a value that a handler left in its event, where a is what it returned.
func (a Value) Left(name string, v goja.Value) Value { return a.Beside("the event's "+name, v) }

func (a Value) check(err error) {
	if err != nil {
		a.rt.Throw(fmt.Errorf("%s: %w", a.Member, err))
	}
}

// MustBe throws, and says what the value should have been.
func (a Value) MustBe(what string) {
	a.check(fmt.Errorf("%s must be %s", a.label, what))
}

// Missing reports whether the value is undefined or null.
func (a Value) Missing() bool {
	return a.Value == nil || goja.IsUndefined(a.Value) || goja.IsNull(a.Value)
}

// IsString reports whether the value is a string.
func (a Value) IsString() bool { return !a.Missing() && goja.IsString(a.Value) }

// IsFalse reports whether the value is exactly false.
func (a Value) IsFalse() bool { return !a.Missing() && a.StrictEquals(a.rt.VM().ToValue(false)) }

// IsFunction reports whether the value can be called.
func (a Value) IsFunction() bool {
	_, ok := goja.AssertFunction(a.Value)
	return ok
}

// IsObject reports whether the value is an object, an array or a function.
func (a Value) IsObject() bool {
	_, ok := a.Value.(*goja.Object)
	return ok
}

// IsArray reports whether the value is an array.
func (a Value) IsArray() bool { return a.IsObject() && a.Value.(*goja.Object).ClassName() == "Array" }

// Truthy reads an optional switch.
func (a Value) Truthy() bool { return !a.Missing() && a.ToBoolean() }

// Str reads a string.
func (a Value) Str() string {
	if !a.IsString() {
		a.MustBe("a string")
	}
	return a.String()
}

// StrOr reads an optional string.
func (a Value) StrOr(fallback string) string {
	if a.Missing() {
		return fallback
	}
	return a.Str()
}

// Int reads a number, without its fraction.
func (a Value) Int() int {
	if a.Missing() || !goja.IsNumber(a.Value) {
		a.MustBe("a number")
	}
	return int(a.ToInteger())
}

// Object checks that the value is an object.
func (a Value) Object() Value {
	if !a.IsObject() {
		a.MustBe("an object")
	}
	return a
}

// Field returns a property. Those of a missing value are missing too.
func (a Value) Field(name string) Value {
	field := a.Beside(a.label+"."+name, goja.Undefined())
	field.owner = a.Value
	if !a.Missing() {
		if v := a.Object().Value.(*goja.Object).Get(name); v != nil {
			field.Value = v
		}
	}
	return field
}

// Items returns the elements of an array. A missing value has none.
func (a Value) Items() []Value {
	if a.Missing() {
		return nil
	}
	if !a.IsArray() {
		a.MustBe("an array")
	}
	array := a.Value.(*goja.Object)
	var items []Value
	for _, index := range array.Keys() {
		items = append(items, a.Beside(a.label+"["+index+"]", array.Get(index)))
	}
	return items
}

// JSON returns the value as JSON, or nil for undefined.
func (a Value) JSON() json.RawMessage {
	data, err := a.rt.JSON(a.Value)
	if err != nil {
		a.MustBe("plain data that JSON can hold")
	}
	return data
}

// Decode reads the value into target as encoding/json would.
func (a Value) Decode(target any) {
	if a.Missing() {
		a.MustBe("given")
	}
	err := json.Unmarshal(a.JSON(), target)
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		if mismatch.Field != "" {
			a.label += "." + mismatch.Field
		}
		a.MustBe(describe(mismatch.Type))
	}
	a.check(err)
}

// DecodeIfGiven is Decode for an optional value.
func (a Value) DecodeIfGiven(target any) {
	if !a.Missing() {
		a.Decode(target)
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

// OptionalBool reads true or false, or nil for a missing value.
func (a Value) OptionalBool() *bool {
	var on *bool
	a.DecodeIfGiven(&on)
	return on
}

// Keys returns the names of an object's own properties.
func (a Value) Keys() []string { return a.Object().Value.(*goja.Object).Keys() }

// Function returns a function, and the `this` to call it with.
func (a Value) Function() (fn goja.Callable, this goja.Value) {
	fn, ok := goja.AssertFunction(a.Value)
	if !ok {
		a.MustBe("a function")
	}
	if a.owner == nil {
		return fn, goja.Undefined()
	}
	return fn, a.owner
}
