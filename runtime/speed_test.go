package runtime

import (
	"fmt"
	"testing"
	"time"

	"github.com/dop251/goja"
)

const zodTool = `import { z } from "zod";
export default () => {
  const input = z.object({
    path: z.string().min(1).describe("The file"),
    limit: z.number().int().max(100).default(10),
    tags: z.array(z.string()).optional(),
    mode: z.enum(["fast", "slow"]),
  });
  return [z.toJSONSchema(input, { io: "input" }), input.safeParse({ path: "a", mode: "fast" })];
};`

// BenchmarkZodTool is the first zod tool of a process: its schema, its JSON Schema and one parse.
func BenchmarkZodTool(tb *testing.B) {
	b := newBench(tb, time.Minute)
	m := must(b.options.Compiler.Compile(b.write("tool.ts", zodTool)))
	for tb.Loop() {
		zodPrograms.Clear()
		b.Close()
		b.Runtime = New(b.options)
		if got := b.call(b.NewScope("tool"), m); got[0] != '[' {
			tb.Fatal(got)
		}
	}
	b.Close()
}

// BenchmarkWarmStart loads 50 small extensions from the disk cache into a new runtime.
func BenchmarkWarmStart(tb *testing.B) {
	b := newBench(tb, time.Minute)
	var paths []string
	for i := range 50 {
		paths = append(paths, b.write(fmt.Sprint(i, ".ts"), `import { readFile } from "node:fs/promises";
			export default (g: any) => g?.tool({ name: "count", description: "Counts the lines of a file",
			  input: { type: "object", properties: { path: { type: "string" } } },
			  execute: async ({ path }) => String((await readFile(path, "utf8")).split("\n").length) });`))
		must(b.options.Compiler.Compile(paths[i]))
	}
	for tb.Loop() {
		compiler := NewCompiler(b.options.Compiler.cache.Dir)
		r := New(Options{Compiler: compiler})
		for _, path := range paths {
			s, m := r.NewScope(path), must(compiler.Compile(path))
			check(s.Call(tb.Context(), func() (goja.Value, error) {
				return callable(must(s.Load(m)).(*goja.Object).Get("default"))(nil)
			}, nil))
		}
		r.Close()
	}
}
