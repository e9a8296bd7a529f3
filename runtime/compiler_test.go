package runtime

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dop251/goja"
)

func TestSourcesLoadAsUsersSaveThem(t *testing.T) {
	b := newBench(t, time.Minute)
	b.write("tsconfig.json", `{ "extends": "missing", "compilerOptions": { "verbatimModuleSyntax": true, `)
	b.write("package.json", `{ "type": "commonjs", "sideEffects": false }`)
	b.write("my ext é/package.json", "<<<<<<< a merge conflict")
	b.write("my ext é/data.json", "\ufeff{\"n\": 1}\r\n")
	b.write("my ext é/prompt.md", "\ufeff# Hi")
	b.write("my ext é/effect.js", "globalThis.effect = true")
	b.write("my ext é/lib/index.ts", "export const here = import.meta.dirname\r\nexport const fail = () => {\r\n  throw new Error('no') }")
	entry := b.write("my ext é/Main.TS", strings.ReplaceAll("\ufeff"+`#!/usr/bin/env bun
		import type { Glrs } from "glrs"
		import { Gone } from "../../nowhere"
		import data from "./data.json" with { type: "json" }
		import prompt from "./prompt.md"
		import "./effect.js"
		import { here, fail } from "./lib"
		enum Kind { A = 1_000 }
		export default (g: Glrs, _: Gone) => globalThis.again ? fail() : [data.n, prompt, effect, here.slice(-5), Kind.A]`, "\n", "\r\n"))
	expect(t, b.runFile(b.NewScope("a"), entry), `[1,"# Hi",true,"é/lib",1000]`)
	b.run("globalThis.again = true")
	expect(t, b.runFile(b.NewScope("b"), entry), "my ext é/lib/index.ts:3:9: no")

	expect(t, b.runFile(b.NewScope("c"), b.write("old.js", "module.exports = () => require('path').sep")), `"/"`)
	expect(t, b.run("\xff\xfea\x00"), "main.ts: main.ts is UTF-16; save it as UTF-8")
	expect(t, b.run("\nimport './absent'"), `main.ts:2:8: Could not resolve "./absent"`)
	expect(t, b.run("using a = { [Symbol.dispose]() { globalThis.freed = 1 } }\nexport default () => freed"), "1")
}

func TestEmbeddedSources(t *testing.T) {
	b := newBench(t, time.Minute)
	files := fstest.MapFS{
		"tools/index.ts": {Data: []byte(`export default async () => (await import("./heavy")).run()`)},
		"tools/heavy.ts": {Data: []byte("export function run() {\n  throw new Error('no') }")},
	}
	expect(t, b.call(b.NewScope("a"), must(b.options.Compiler.CompileFS(files, "tools/index.ts"))), "builtin:tools/heavy.ts:2:9: no")
	files["tools/heavy.ts"].Data = []byte("\nlet 1")
	_, err := b.options.Compiler.CompileFS(files, "tools/index.ts")
	expect(t, err.Error(), `builtin:tools/heavy.ts:2:5: Expected ";" but found "1"`)
}

//go:embed testdata/embedded
var inBinary embed.FS

func TestCodeInTheBinaryOutlivesItsCache(t *testing.T) {
	const entry = "testdata/embedded/index.ts"
	b, cache := newBench(t, time.Minute), t.TempDir()
	must(NewCompiler(cache).CompileFS(inBinary, entry))
	cached := must(NewCompiler(cache).CompileFS(inBinary, entry))
	check(os.RemoveAll(cache))
	expect(t, b.call(b.NewScope("a"), cached), "builtin:testdata/embedded/heavy.ts:2:9: no")
}

func TestTheCacheNeverChangesAResult(t *testing.T) {
	b := newBench(t, time.Minute)
	const source = `export default async () => (await import("./part")).default`
	digest := func() string { return must(b.options.Compiler.Compile(filepath.Join(b.dir, "main.ts"))).Digest }
	b.write("part.js", "export default 1")
	expect(t, b.run(source), "1")
	first := digest()

	b.write("part.js", "export default 2")
	expect(t, b.run(source), "2")
	if digest() == first {
		t.Error("the digest misses a dynamic import")
	}
	b.write("part.ts", "export default 3")
	expect(t, b.run(source), "3")

	for _, file := range must(filepath.Glob(filepath.Join(b.options.Compiler.cache.Dir, "*"))) {
		check(os.WriteFile(file, []byte(strings.ReplaceAll(string(must(os.ReadFile(file))), "= 3", "= 4")), 0o600))
	}
	expect(t, b.run(source), "3")

	// The same files elsewhere, with a cache that cannot be written, have the same digest.
	b.write("copy/part.js", "export default 1")
	expect(t, must(NewCompiler(b.write("file", "")).Compile(b.write("copy/main.ts", source))).Digest, first)
}

func TestEachLoadIsFresh(t *testing.T) {
	b := newBench(t, time.Minute)
	m := must(b.options.Compiler.Compile(b.write("main.ts", "let n = 0; export default () => ++n")))
	expect(t, b.call(b.NewScope("a"), m)+b.call(b.NewScope("b"), m), "11")
}

// A script may name any built-in module, so each must compile and load.
func TestEveryShimLoads(t *testing.T) {
	b := newBench(t, time.Minute)
	for _, file := range must(shims.ReadDir("js")) {
		name, _ := shimModule("./" + strings.TrimSuffix(strings.TrimSuffix(file.Name(), ".ts"), ".d"))
		if err := b.root.Call(t.Context(), func() (goja.Value, error) { return b.builtin(name), nil }, nil); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPopularPackages(t *testing.T) {
	if os.Getenv("GLRS_TEST_NPM") == "" {
		t.Skip("set GLRS_TEST_NPM=1 to install packages with npm")
	}
	cases := map[string][2]string{
		"lodash@4":    {`import _ from "lodash"; export default () => _.chunk(_.range(3), 2)`, `[[0,1],[2]]`},
		"yaml@2":      {`import { parse } from "yaml"; export default () => parse("a: [1, b]")`, `{"a":[1,"b"]}`},
		"marked@15":   {`import { marked } from "marked"; export default () => marked("*a*")`, `"<p><em>a</em></p>\n"`},
		"semver@7":    {`import semver from "semver"; export default () => semver.inc("1.2.3", "minor")`, `"1.3.0"`},
		"date-fns@4":  {`import { format } from "date-fns"; export default () => format(new Date(2020, 1, 2), "do MMM")`, `"2nd Feb"`},
		"minimatch@9": {`import { minimatch } from "minimatch"; export default () => minimatch("a/b.ts", "**/*.{ts,js}")`, `true`},
		"chalk@5":     {`import { Chalk } from "chalk"; export default () => new Chalk({ level: 1 }).red("a")`, `"\u001b[31ma\u001b[39m"`},
		"uuid@11":     {`import { v4, validate } from "uuid"; export default () => validate(v4())`, `true`},
		"diff@7":      {`import { diffWords } from "diff"; export default () => diffWords("a b", "a c").length`, `3`},
		"ajv@8":       {`import Ajv from "ajv"; export default () => new Ajv().validate({ type: "string" }, 1)`, `false`},
	}
	b := newBench(t, time.Minute)
	install := exec.Command("npm", "install", "--ignore-scripts", "--prefix", b.dir)
	for name := range cases {
		install.Args = append(install.Args, name)
	}
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expect(t, b.run(c[0]), c[1]) })
	}
}
