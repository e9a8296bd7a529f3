// Package bundle turns a TypeScript or JavaScript file, with all that it imports, into scripts that
// goja can run, and keeps them on disk.
//
// [Cache.Build] gives a [Bundle] of chunks: the entry, one for each dynamic import, and those that
// they share. A [Chunk] evaluates to a function that takes an object holding its imports and gives
// the chunk's body, which returns its exports.
package bundle

import (
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// EntryChunk names the chunk to run first.
const EntryChunk = "./entry.js"

// A Request says what to build.
type Request struct {
	FS    fs.FS // nil for the disk
	Entry string
	// Provided reports whether the host supplies a module, which is then left out of the bundle.
	Provided func(specifier string) (name string, ok bool)
}

// inBinary reports whether the sources are part of the program, and so cannot change.
func (r Request) inBinary() bool {
	_, ok := r.FS.(embed.FS)
	return ok
}

// A Bundle is what a Request builds to.
type Bundle struct {
	Digest string   // of every input's entry-relative path and content
	Inputs []string // those on disk
	Chunks []*Chunk

	again func() (*Bundle, error) // set if it can be read once more
}

// A Position is a place in the author's source, counted from 1.
type Position struct {
	File         string
	Line, Column int
}

// Error is every failure of this package.
type Error struct {
	Position
	Message string
	Inputs  []string // read or looked for
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Unavailable words the refusal of a module that the host does not supply.
func Unavailable(specifier string) string {
	return fmt.Sprintf("module %q is not available in glrs; docs/runtime.md lists those that are", specifier)
}

func build(request Request) (*Bundle, *sources, error) {
	// Only a bundle that needs it is made asynchronous, and esbuild tells by refusing.
	async := false
	src := newSources(request)
	result := api.Build(options(src, async))
	if slices.ContainsFunc(result.Errors, func(m api.Message) bool { return strings.HasPrefix(m.Text, "Top-level await") }) {
		async = true
		src = newSources(request)
		result = api.Build(options(src, async))
	}
	if len(result.Errors) > 0 {
		return nil, nil, src.failure(result.Errors[0])
	}

	outputs := map[string]string{}
	for _, file := range result.OutputFiles {
		outputs["./"+filepath.Base(file.Path)] = string(file.Contents)
	}
	built := &Bundle{}
	built.Digest, built.Inputs = src.digest()
	for name, code := range outputs {
		if !strings.HasSuffix(name, ".js") {
			continue
		}
		chunk := &Chunk{Name: name, Async: async, Root: src.root, sourceMap: []byte(outputs[name+".map"])}
		if err := chunk.convert(code); err != nil {
			return nil, nil, err
		}
		built.Chunks = append(built.Chunks, chunk)
	}
	return built, src, nil
}

func options(src *sources, async bool) api.BuildOptions {
	return api.BuildOptions{
		EntryPointsAdvanced: []api.EntryPoint{{InputPath: src.request.Entry, OutputPath: "entry"}},
		AbsWorkingDir:       src.root,
		Outdir:              src.root,
		AllowOverwrite:      true, // nothing is written, but an input may be called entry.js
		ChunkNames:          "[hash]",
		Bundle:              true,
		Splitting:           true,
		Format:              api.FormatESModule,
		Platform:            api.PlatformNode,
		MainFields:          []string{"module", "main"},
		ResolveExtensions:   extensions(),
		TsconfigRaw:         "{}",
		Sourcemap:           api.SourceMapExternal,
		SourcesContent:      api.SourcesContentExclude,
		LegalComments:       api.LegalCommentsNone,
		Target:              api.ES2022,
		Supported: map[string]bool{
			"top-level-await":      async,
			"async-generator":      false,
			"for-await":            false,
			"regexp-match-indices": false,
			// Without these, a line that starts with import or export is such a statement.
			"template-literal": false,
		},
		Plugins: []api.Plugin{{Name: "glrs", Setup: func(b api.PluginBuild) {
			b.OnResolve(api.OnResolveOptions{Filter: ".*"}, src.resolve)
			b.OnLoad(api.OnLoadOptions{Filter: ".*"}, src.load)
		}}},
	}
}
