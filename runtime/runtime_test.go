package runtime

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
)

// A bench is a runtime on a folder of its own, with what it reported.
type bench struct {
	*Runtime
	t                        testing.TB
	dir                      string
	printed, uncaught, stuck chan string
}

func newBench(t testing.TB, budget time.Duration) *bench {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t: t, dir: dir, printed: make(chan string, 99), uncaught: make(chan string, 99), stuck: make(chan string, 9)}
	b.Runtime = New(Options{
		Dir:      dir,
		Compiler: NewCompiler(t.TempDir()),
		Budget:   budget,
		Console:  func(s *Scope, level, text string) { b.printed <- s.Name() + " " + level + " " + text },
		Uncaught: func(s *Scope, err error) { b.uncaught <- s.Name() + " " + b.text(err) },
		Stuck:    func(s *Scope, err error) { b.stuck <- s.Name() + " " + b.text(err) },
	})
	t.Cleanup(b.Close)
	return b
}

func (b *bench) text(err error) string {
	return strings.ReplaceAll(err.Error(), b.dir+string(filepath.Separator), "")
}

func (b *bench) write(name, content string) string {
	path := filepath.Join(b.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		b.t.Fatal(err)
	}
	return path
}

// call loads m in s and calls its default export. It gives the result as JSON, or the error's text.
func (b *bench) call(s *Scope, m *Module) string {
	var main goja.Callable
	var result []byte
	err := s.Call(b.t.Context(), func() (goja.Value, error) { return s.Load(m) }, func(exports goja.Value) error {
		main = callable(exports.(*goja.Object).Get("default"))
		return nil
	})
	if err == nil && main != nil {
		err = s.Call(b.t.Context(), func() (goja.Value, error) { return main(nil) }, func(v goja.Value) (err error) {
			result, err = b.JSON(v)
			return err
		})
	}
	if err != nil {
		return b.text(err)
	}
	return string(result)
}

func (b *bench) runIn(s *Scope, source string) string {
	return b.runFile(s, b.write(s.Name()+".ts", source))
}

func (b *bench) runFile(s *Scope, path string) string {
	m, err := b.options.Compiler.Compile(path)
	if err != nil {
		return b.text(err)
	}
	return b.call(s, m)
}

func (b *bench) run(source string) string { return b.runIn(b.NewScope("main"), source) }

func (b *bench) next(reports chan string) string {
	b.t.Helper()
	select {
	case report := <-reports:
		return report
	case <-time.After(time.Minute):
		b.t.Fatal("nothing was reported")
		return ""
	}
}

func expect(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestErrorsArePlacedInTheSource(t *testing.T) {
	for source, want := range map[string]string{
		"const é: number = ;":                `main.ts:1:19: Unexpected ";"`,
		"type A = 1\nthrow new Error('top')": "main.ts:2:7: top",
		"export default async () => {\n await 1\n throw new TypeError('late')}": "main.ts:3:8: late",
		"const a = []; a[0] = a\na.flat(Infinity)":                              "main.ts:2:3: " + overflowMessage,
		"export default () => { throw 'text' }":                                 "main.ts:1:24: text",
		"export default () => Promise.reject({ a: 1 })":                         `{"a":1}`,
		"export default () => setTimeout(3)":                                    "main.ts:1:22: a timer needs a function to call",
		"import net from 'node:net'\nnet.connect()":                             `main.ts:1:17: module "node:net" is not available in glrs; docs/runtime.md lists those that are`,
		"const f = () => f() + 1\nexport default f":                             "main.ts:1:17: " + overflowMessage,
		"const f = () => f() + 1\nexport default async () => f()":               "main.ts:1:17: " + overflowMessage,
		"const f = () => f() + 1\nexport default async () => { await 1; f() }":  "main.ts:1:17: " + overflowMessage,
	} {
		b := newBench(t, time.Minute)
		expect(t, b.run(source), want)
		expect(t, b.run("export default async () => { await 1; return 'alive' }"), `"alive"`)
	}
}

func TestWorkBelongsToItsScopeAcrossAwaits(t *testing.T) {
	b := newBench(t, time.Minute)
	first := b.NewScope("first")
	b.runIn(first, `new Promise((r) => { globalThis.go = r }).then(() => {
		console.log("resumed"); setInterval(() => globalThis.ticks++, 1); throw new Error("lost") })`)
	b.run("globalThis.ticks = 0; go()")
	expect(t, b.next(b.printed), "first log resumed")
	expect(t, b.next(b.uncaught), "first first.ts:2:75: lost")

	first.Close()
	expect(t, b.run(`export default async () => {
		const before = ticks; await new Promise((r) => setTimeout(r, 10)); return ticks - before }`), "0")
	expect(t, b.runIn(first, ""), ErrClosed.Error())
}

func TestWatchdog(t *testing.T) {
	const stopped = "ran for 500ms without yielding and was stopped; look for an endless loop"
	for _, source := range []string{"for (;;) {}", "export default async () => { for (;;) await 1 }"} {
		b := newBench(t, 500*time.Millisecond)
		expect(t, b.run(source), ErrStopped.Error())
		if len(b.stuck) != 1 {
			t.Fatal("Stuck was not called before the Call failed")
		}
		if report := <-b.stuck; !strings.HasPrefix(report, "main ") || !strings.HasSuffix(report, stopped) {
			t.Errorf("got %s", report)
		}
	}
}

func TestBindings(t *testing.T) {
	b := newBench(t, time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.root.Post(func() {
		for name, f := range map[string]func(goja.FunctionCall) goja.Value{
			"boom":   func(goja.FunctionCall) goja.Value { panic("bug") },
			"signal": func(goja.FunctionCall) goja.Value { defer cancel(); return b.Signal(ctx) },
			"z":      func(goja.FunctionCall) goja.Value { return b.Zod() },
			"wait": func(c goja.FunctionCall) goja.Value {
				ctx, release := b.ContextOf(c.Argument(0))
				return b.Async(func(context.Context) (any, error) { defer release(); <-ctx.Done(); return nil, ctx.Err() })
			},
		} {
			check(b.VM().Set(name, b.Func(f)))
		}
	})
	expect(t, b.run("export default () => { try { boom() } catch (e) { return e.message } }"), `"internal error: bug"`)
	expect(t, b.run("export default () => wait(signal())"), "main.ts:1:22: context canceled")
	expect(t, b.run("import { z as own } from 'zod'\nexport default () => own === z() && own.string().parse('a')"), `"a"`)
}

func TestDynamicImportsShareState(t *testing.T) {
	for _, top := range []string{"", "await 0"} {
		b := newBench(t, time.Minute)
		b.write("state.ts", "export let n = 0; export const bump = () => ++n;"+top)
		b.write("heavy.ts", "import { bump } from './state'; export default bump()")
		expect(t, b.run(`import { n, bump } from "./state"; bump()
			export default async () => [n, (await import("./heavy")).default, n, "import(x)"]`), `[1,2,2,"import(x)"]`)
	}
}

func TestWatchdogAbandonsNativeCode(t *testing.T) {
	b := newBench(t, 100*time.Millisecond)
	err := b.NewScope("main").Call(t.Context(), func() (goja.Value, error) { <-t.Context().Done(); return nil, nil }, nil)
	if !errors.Is(err, ErrStopped) || !strings.HasPrefix(b.next(b.stuck), "main ran for") {
		t.Errorf("got %v", err)
	}
}

func TestCallReturnsWhenItsContextEnds(t *testing.T) {
	b := newBench(t, time.Minute)
	cause := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	var resolve func(any) error
	err := b.root.Call(ctx, func() (goja.Value, error) {
		defer cancel(cause)
		var promise *goja.Promise
		promise, resolve, _ = b.vm.NewPromise()
		return b.vm.ToValue(promise), nil
	}, func(goja.Value) error { t.Error("finish ran after Call had returned"); return nil })
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
	check(b.root.Call(t.Context(), func() (goja.Value, error) { return nil, resolve(1) }, nil))
	expect(t, b.run("export default () => 1"), "1")
}

func TestCloseLeavesNothingRunning(t *testing.T) {
	b := newBench(t, time.Minute)
	expect(t, b.run(`setInterval(() => {}, 1); Bun.spawn(["git", "hash-object", "--stdin"], { stdin: "pipe" }).stdout.text()`), "")
	b.Close()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		var stacks strings.Builder
		check(pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		if !strings.Contains(stacks.String(), "glrs/runtime.(*") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(stacks.String())
		}
	}
}

func TestCloseAtOnce(t *testing.T) {
	for range 50 {
		r := New(Options{})
		r.Close()
		if err := r.NewScope("late").Call(t.Context(), nil, nil); !errors.Is(err, ErrClosed) {
			t.Fatal(err)
		}
	}
}
