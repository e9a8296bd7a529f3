// Package exttest runs an extension's tests, as extapi/test.d.ts describes them.
//
// The test file has a JavaScript runtime to itself. Each test drives a real
// host, in this process, in a temporary project, against a scripted model.
package exttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dop251/goja"

	"glrs/core/text"
	"glrs/runtime"
)

const timeLimit = time.Minute

// ErrFailed means that tests failed, and that the report says why.
var ErrFailed = errors.New("tests failed")

// A Subject is an extension to test.
type Subject struct {
	// Name is the extension's, Entry its entry file and Tests its test file.
	Name, Entry, Tests string
	// Cache is glrs's cache folder.
	Cache string
}

// A test is one that the file added.
type test struct {
	name  string
	run   goja.Callable
	setup setup
}

// A file is one evaluation of the test file.
type file struct {
	rt    *runtime.Runtime
	scope *runtime.Scope
	tests []test
	// ctx ends with the first error that no test could catch.
	ctx context.Context
}

// Run runs the tests whose names contain only, and writes a report to out.
func Run(ctx context.Context, subject Subject, only string, out io.Writer) error {
	compiler := runtime.NewCompiler(filepath.Join(subject.Cache, "extensions"))
	module, err := compiler.Compile(subject.Tests)
	if err != nil {
		return err
	}
	listing := newFile(ctx, runtime.Options{Compiler: compiler})
	err = listing.evaluate(module)
	listing.rt.Close()
	if err != nil {
		return err
	}

	passed, failed := 0, 0
	for i, t := range listing.tests {
		if !strings.Contains(t.name, only) {
			continue
		}
		shown, err := runOne(ctx, subject, compiler, module, i)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report := "ok    " + t.name
		if err == nil {
			passed++
		} else {
			failed++
			report = strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf("FAIL  %s\n%v\n%s", t.name, err, shown)), "\n", "\n      ")
		}
		fmt.Fprintln(out, text.Clean(report))
	}
	if passed+failed == 0 {
		return fmt.Errorf("%s has no test to run", subject.Tests)
	}
	if fmt.Fprintf(out, "%d passed, %d failed\n", passed, failed); failed > 0 {
		return ErrFailed
	}
	return nil
}

// runOne evaluates the file afresh, so that no test sees what another left
// behind, and runs one. shown is all that was printed meanwhile.
func runOne(ctx context.Context, subject Subject, compiler *runtime.Compiler, module *runtime.Module, index int) (shown string, err error) {
	s, err := newSession(subject)
	if err != nil {
		return "", err
	}
	defer func() { err, shown = errors.Join(err, s.close()), s.transcript() }()
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("it did not end within %s", timeLimit))
	defer cancel()

	f := newFile(ctx, runtime.Options{
		Compiler: compiler, Dir: s.places.Root,
		Console: func(_ *runtime.Scope, _, logged string) { s.note(logged) },
	})
	defer f.rt.Close()
	if err := f.evaluate(module); err != nil {
		return "", err
	}
	if index >= len(f.tests) {
		return "", errors.New("the file adds different tests from one run to the next")
	}
	t := f.tests[index]
	if err := s.start(ctx, t.setup); err != nil {
		return "", err
	}
	return "", f.call(func() (goja.Value, error) { return t.run(nil, s.bind(f.rt)) }, nil)
}

func newFile(ctx context.Context, options runtime.Options) *file {
	ctx, abort := context.WithCancelCause(ctx)
	options.Uncaught = func(_ *runtime.Scope, err error) { abort(err) }
	options.Stuck = options.Uncaught
	f := &file{rt: runtime.New(options), ctx: ctx}
	f.scope = f.rt.NewScope("test")
	return f
}

// evaluate loads the test file and has it add its tests.
func (f *file) evaluate(module *runtime.Module) error {
	var define goja.Callable
	err := f.call(func() (goja.Value, error) { return f.scope.Load(module) }, func(exports goja.Value) error {
		if define, _ = goja.AssertFunction(exports.ToObject(f.rt.VM()).Get("default")); define == nil {
			return errors.New("a test file's default export must be a function, such as `export default (test) => {}`")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.call(func() (goja.Value, error) { return define(nil, f.rt.Func(f.add)) }, nil)
}

func (f *file) call(start func() (goja.Value, error), finish func(goja.Value) error) error {
	err := f.scope.Call(f.ctx, start, finish)
	if err == nil {
		// A rejection that nobody handled is known only after the job that made it.
		err = f.scope.Call(f.ctx, func() (goja.Value, error) { return nil, nil }, nil)
	}
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	return err
}

// add is the `test` function.
func (f *file) add(c goja.FunctionCall) goja.Value {
	t := test{name: c.Argument(0).String()}
	if t.run, _ = goja.AssertFunction(c.Argument(1)); t.run == nil {
		f.rt.Throw(errors.New("test takes a name and then a function"))
	}
	decode(f.rt, c.Argument(2), &t.setup)
	f.tests = append(f.tests, t)
	return goja.Undefined()
}

// decode reads an argument, unless it is undefined, and throws if it does not fit.
func decode(rt *runtime.Runtime, value goja.Value, target any) {
	data, err := rt.JSON(value)
	if err == nil && data != nil {
		decoder := json.NewDecoder(strings.NewReader(string(data)))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(target)
	}
	if err != nil {
		rt.Throw(fmt.Errorf("an argument does not fit the types of glrs/test: %w", err))
	}
}

// TestsOf returns the test file of an extension: NAME.test.ts or index.test.ts beside its entry file.
func TestsOf(name, entry string) (string, error) {
	own := strings.TrimSuffix(entry, filepath.Ext(entry))
	for _, stem := range []string{own, filepath.Join(filepath.Dir(entry), name)} {
		for _, suffix := range []string{".test.ts", ".test.js"} {
			if _, err := os.Stat(stem + suffix); err == nil {
				return stem + suffix, nil
			}
		}
	}
	return "", fmt.Errorf("%s has no tests: write them in %s.test.ts", name, own)
}
