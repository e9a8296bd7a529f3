package runtime

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"glrs/runtime/internal/bundle"
)

const overflowMessage = "Maximum call stack size exceeded"

// Error is a failure in JavaScript, placed in the author's own source where that is known.
type Error struct {
	Message, File string
	Line, Column  int
	// Inputs are the files that a failed compilation read or looked for.
	Inputs []string
	cause  error
}

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Message
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Unwrap gives the Go error that Throw or Async handed to JavaScript, if that is what came back.
func (e *Error) Unwrap() error { return e.cause }

func errorAt(at bundle.Position, message string) *Error {
	return &Error{Message: message, File: at.File, Line: at.Line, Column: at.Column}
}

// Error turns an error from calling a goja function into an *Error. Others pass through. Loop only.
func (r *Runtime) Error(err error) error {
	switch err := err.(type) { //nolint:errorlint // a wrapped error has been described already
	case *goja.Exception:
		failure := errorAt(r.locate(err.Stack()), r.message(err.Value()))
		if object, ok := err.Value().(*goja.Object); ok {
			_ = r.try(func() {
				if cause := object.GetSymbol(r.intrinsics.cause); cause != nil {
					failure.cause, _ = cause.Export().(error)
				}
			})
		}
		return failure
	case *goja.StackOverflowError:
		return errorAt(r.locate(err.Stack()), overflowMessage)
	case *goja.InterruptedError:
		if errors.Is(err, ErrClosed) {
			return ErrClosed
		}
		at := r.locate(err.Stack())
		r.watchdog.stoppedAt(at)
		return errorAt(at, fmt.Sprint(err.Value()))
	}
	return err
}

// locate finds the innermost frame in the author's code, or failing that in one of its packages.
func (r *Runtime) locate(stack []goja.StackFrame) (found bundle.Position) {
	for _, frame := range stack {
		at, ok := r.source(frame)
		if ok && !strings.Contains(at.File, "node_modules") {
			return at
		}
		if ok && found.File == "" {
			found = at
		}
	}
	return found
}

func (r *Runtime) source(frame goja.StackFrame) (bundle.Position, bool) {
	chunk, ok := r.chunks[frame.SrcName()]
	if !ok {
		return bundle.Position{}, false
	}
	at := frame.Position()
	return chunk.Source(at.Line, at.Column)
}

// message words a thrown value, which may be anything and may itself throw when read.
func (r *Runtime) message(thrown goja.Value) string {
	text := "a value that cannot be shown was thrown"
	_ = r.try(func() {
		object, ok := thrown.(*goja.Object)
		if !ok {
			text = thrown.String()
		} else if message := object.Get("message"); goja.IsString(message) && message.String() != "" {
			text = message.String()
		} else if text = object.String(); text == "[object Object]" {
			text = string(must(r.JSON(object)))
		}
	})
	return text
}

// thrown gives the exception that throwing value would, with the stack of an Error object.
func (r *Runtime) thrown(value goja.Value) error {
	return r.vm.Try(func() { panic(value) })
}

// Try runs f and gives what it throws as an *Error. Loop only.
func (r *Runtime) Try(f func()) error { return r.Error(r.try(f)) }

// try runs f and returns whatever it throws or panics with.
func (r *Runtime) try(f func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = panicError(panicked)
		}
		if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
			r.watchdog.stoppedAt(r.locate(interrupted.Stack()))
		}
	}()
	if exception := r.vm.Try(f); exception != nil {
		return exception
	}
	return nil
}

// A goError is the panic of check: a failure, where any other panic is a bug.
type goError struct{ error }

func panicError(panicked any) error {
	switch panicked := panicked.(type) {
	case goError:
		return panicked.error
	case *goja.InterruptedError, *goja.StackOverflowError:
		return panicked.(error)
	}
	return fmt.Errorf("internal error: %v", panicked)
}

// check leaves the binding or job that is running with err.
func check(err error) {
	if err != nil {
		panic(goError{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// Throw throws err as a plain JavaScript Error at the caller's position. What a goja function
// threw is thrown on as it is. Loop only.
func (r *Runtime) Throw(err error) {
	switch err.(type) { //nolint:errorlint // a wrapped error has a message of its own
	case *goja.Exception, *goja.InterruptedError:
		panic(err)
	}
	panic(r.describe(must(r.vm.New(r.intrinsics.error)), err))
}

// describe makes a new Error object stand for err. An error with a Properties method adds those.
func (r *Runtime) describe(object *goja.Object, err error) *goja.Object {
	err = r.Error(err)
	message := err.Error()
	if placed, ok := err.(*Error); ok { //nolint:errorlint // a wrapped error has a message of its own
		message = placed.Message
	}
	if code := errorCode(err); code != "" {
		message = code + ": " + strings.TrimPrefix(message, code+": ")
		check(object.Set("code", code))
	}
	check(object.DefineDataProperty("message", r.vm.ToValue(message), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	var detailed interface{ Properties() map[string]any }
	if errors.As(err, &detailed) {
		for name, value := range detailed.Properties() {
			check(object.Set(name, r.Value(value)))
		}
	}
	check(object.DefineDataPropertySymbol(r.intrinsics.cause, r.vm.ToValue(err), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return object
}
